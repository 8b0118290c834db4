#include "harness/run/order.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "harness/run/compile_costs.h"
#include "results/reports/rates.h"
#include "sweeps/suites/coverage_order.h"

namespace sweep {
namespace {

std::vector<Vector> vectors_of(const std::vector<const Task*>& tasks) {
    std::vector<Vector> vectors;
    vectors.reserve(tasks.size());
    std::ranges::transform(tasks, std::back_inserter(vectors), &Task::vector);
    return vectors;
}

// Numbers keys in the order that they are first met.
template <typename Key>
std::size_t rank_of(std::map<Key, std::size_t>& ranks, const Key& key) {
    return ranks.try_emplace(key, ranks.size()).first->second;
}

}  // namespace

void order_for_reuse(std::vector<const Task*>& tasks) {
    using Function = std::pair<const UnaryOp*, std::array<std::uint64_t, std::tuple_size_v<Scalars>>>;
    using Data = std::tuple<std::size_t, DType, Stimulus::Kind>;
    using Shard = std::tuple<std::size_t, Layout, std::int64_t, std::int64_t>;
    std::map<Function, std::size_t> functions;
    std::map<Data, std::size_t> data;
    std::map<Shard, std::size_t> shards;
    std::vector<std::pair<std::array<std::size_t, 3>, const Task*>> ranked;
    ranked.reserve(tasks.size());
    for (const Task* task : tasks) {
        const Vector vector = task->vector();
        const Extent shard = vector.input_placement().shard;
        const std::size_t function =
            rank_of(functions, {vector.op, std::bit_cast<Function::second_type>(vector.params)});
        const std::size_t datum = rank_of(data, {function, vector.dtype, vector.stimulus.kind});
        ranked.push_back({{function, datum, rank_of(shards, {datum, vector.layout, shard.height, shard.width})}, task});
    }
    std::ranges::stable_sort(ranked, {}, &decltype(ranked)::value_type::first);
    std::ranges::transform(ranked, tasks.begin(), &decltype(ranked)::value_type::second);
}

void order_for_budget(std::vector<const Task*>& tasks, const std::unordered_map<VectorKey, bool>& last_failed,
                      const BudgetHints& hints, std::uint64_t seed) {
    std::array<std::vector<const Task*>, 4> tiers;
    for (const Task* task : std::exchange(tasks, {})) {
        const auto last = last_failed.find(task->key);
        const std::size_t usual = last == last_failed.end() ? 2 : 3;
        const bool failed = last != last_failed.end() && last->second;
        tiers.at(failed ? 0 : (hints.quick.contains(task->id) ? 1 : usual)).push_back(task);
    }
    CompileCosts costs(hints.compiled_keys);
    for (const auto& tier : tiers) {
        const std::vector<Vector> vectors = vectors_of(tier);
        const std::vector<std::size_t> order = coverage_order(vectors, seed);
        for (const std::size_t index : hints.compiled_keys.empty() ? order : costs.weigh(vectors, order)) {
            tasks.push_back(tier[index]);
        }
    }
}

std::string describe_coverage(const std::vector<const Task*>& tasks, const std::unordered_set<VectorKey>& judged) {
    const std::vector<Vector> vectors = vectors_of(tasks);
    std::vector<bool> ran;
    std::map<std::string_view, bool> op_ran;
    for (std::size_t i = 0; i < tasks.size(); ++i) {
        ran.push_back(judged.contains(tasks[i]->key));
        op_ran[vectors[i].op->name] |= ran.back();
    }
    std::vector<std::string_view> untouched;
    for (const auto& [name, touched] : op_ran) {
        if (!touched) {
            untouched.push_back(name);
        }
    }
    const std::int64_t covered = std::ranges::count(ran, true);
    const PairCoverage pairs = pair_coverage(vectors, ran);
    return fmt::format(
        "the budget covered {} of {} vectors, and with them {} of {} pairs of facts; {} were left out{}{}",
        with_commas(covered), with_commas(std::ssize(tasks)), with_commas(pairs.covered), with_commas(pairs.total),
        with_commas(std::ssize(tasks) - covered), untouched.empty() ? "" : ", among them all of ",
        fmt::join(untouched, ", "));
}

}  // namespace sweep
