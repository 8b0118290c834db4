#include "harness/cli/flags/selection_flags.h"

#include <fmt/core.h>

#include <charconv>

#include <algorithm>
#include <filesystem>
#include <unordered_set>
#include "harness/process/stop.h"
#include "results/store/store.h"
#include "shard_spec/error.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

constexpr int kMaxPartitions = 100'000;

// 0 unless all of the text is a number.
int whole_number(std::string_view text) {
    int value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    return error == std::errc{} && end == text.data() + text.size() ? value : 0;
}

SelectionFlags::Outcome parse_partition(std::string_view text) {
    if (text.empty()) {
        return {};
    }
    const std::size_t slash = text.find('/');
    const int index = whole_number(text.substr(0, slash));
    const int count = slash == std::string_view::npos ? 0 : whole_number(text.substr(slash + 1));
    if (index < 1 || index > count || count > kMaxPartitions) {
        throw InputError(fmt::format("--partition must be K/N, with K from 1 to N and N at most {}, not {}",
                                     kMaxPartitions, quote(text)));
    }
    return {.partition_index = index, .partition_count = count};
}

}  // namespace

void SelectionFlags::declare(Flags& flags) {
    flags.add("--op", selection.ops, "An op, by its TT-NN or its ATen name; may be repeated");
    flags.add("--all", selection.all, "Every op");
    flags.add("--sharded", selection.sharded, "Sharded inputs");
    flags.add("--interleaved", selection.interleaved, "Inputs interleaved in DRAM and L1; with neither flag, both");
    flags.add("--suite", selection.suite,
              "smoke, quick, nightly (the default), accuracy, special, exhaustive, or a suite file");
    flags.add("--vectors", selection.vector_files,
              "JSON Lines, a pytorch2.0_ttnn table, or tt-metal's vectors, trace or op list; may be repeated");
    flags.add("--vector", vector_ids, "The id of a stored vector, or a prefix of it; may be repeated");
    flags.add("--shape", selection.shapes, "A shape to sweep, such as 1,16,112,112; may be repeated");
    flags.add("--dtype", selection.dtypes, "Only this dtype; may be repeated");
    flags.add("--layout", selection.layouts, "Only this layout, TILE or ROW_MAJOR; may be repeated");
    flags.add("--param", selection.params, "A scalar of the op, as NAME=VALUE; may be repeated");
    flags.add("--seed", selection.seed, "Changes shapes and data", 0, kMaxSeed);
    flags.add("--where", where, "Only the vectors that meet this SQL condition over `facts`");
    flags.add("--partition", partition, "K/N: only the Kth of N parts, split by vector id");
}

void SelectionFlags::check(const std::string& database) const {
    struct Enough {};
    // A pipe can be read only once.
    if (std::ranges::any_of(selection.vector_files,
                            [](const std::string& path) { return std::filesystem::is_other(path); })) {
        return;
    }
    if (!where.empty()) {
        const Condition condition(where, Condition::Scope::kVector);
    }
    SelectionFlags unfiltered = *this;
    unfiltered.where.clear();
    try {
        unfiltered.for_each(chips().front(), database, {}, [](Vector&&, VectorId) { throw Enough(); });
    } catch (const Enough&) {
        return;
    }
}

SelectionFlags::Outcome SelectionFlags::for_each(const Chip& chip, const std::string& database, const RunFacts& run,
                                                 const std::function<void(Vector&&, VectorId)>& take) const {
    if (!selection.names_vectors() && vector_ids.empty()) {
        throw InputError("say what to sweep: --op NAME, --all, --vectors FILE or --vector ID");
    }
    Outcome outcome = parse_partition(partition);
    std::optional<Condition> condition;
    if (!where.empty()) {
        condition.emplace(where, Condition::Scope::kVector);
    }
    std::unordered_set<VectorId> seen;
    VectorId id_sum = 0;
    const auto offer = [&](Vector&& vector) {
        if (stop_requested()) {
            throw Interrupted();
        }
        if (condition && vector.op == nullptr) {
            throw InputError("--where needs vectors that name an op");
        }
        const VectorId id = vector_id(vector);
        if ((!keep_duplicates && !seen.insert(id).second) || (condition && !condition->holds(vector, run))) {
            return;
        }
        id_sum += id;
        if (static_cast<int>(id % outcome.partition_count) + 1 == outcome.partition_index) {
            take(std::move(vector), id);
        }
    };
    if (!vector_ids.empty()) {
        Database stored = open_database(database);
        for (const std::string& prefix : vector_ids) {
            offer(parse_vector_text(find_vector(stored, prefix).json));
        }
    }
    if (selection.names_vectors()) {
        Selection on_chip = selection;
        on_chip.chip = &chip;
        for (const std::string& remark : select_vectors(on_chip, offer)) {
            fmt::print(stderr, "note: {}\n", remark);
        }
    }
    outcome.selection_hash = id_text(id_sum);
    return outcome;
}

}  // namespace sweep
