#include "harness/run/worst_search.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/inputs/slices.h"
#include "results/store/accuracy_json.h"
#include "results/store/store.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

// One op and set of scalars.
struct SlicedCall {
    Vector vector{};
    std::int64_t slices = 0;
    // By their errors, the largest first.
    std::multimap<double, float, std::greater<>> worst_inputs{};
    std::vector<Interval> searched{};

    void learn(const Vector& tried, const Result& result) {
        vector = tried;
        slices += tried.stimulus.range ? 0 : 1;
        searched.insert(searched.end(), tried.stimulus.range ? 1 : 0, tried.stimulus.range.value_or(Interval{}));
        const std::optional<double> input = parse_accuracy(result.accuracy).value_or(Accuracy{}).worst_input;
        if (input && result.max_ulp_error > 0) {
            worst_inputs.emplace(*result.max_ulp_error, *input);
        }
    }

    // Around the worst input that no search has covered.
    std::optional<Vector> next() const {
        constexpr std::int64_t kSide = 512;
        const auto open = std::ranges::find_if(worst_inputs, [&](const auto& worst) {
            return std::ranges::none_of(searched, [&](const Interval& range) { return range.contains(worst.second); });
        });
        if (open == worst_inputs.end() || slices == kSlices) {
            return std::nullopt;
        }
        Vector around = vector;
        around.shape = {{kSide, kSide}};
        around.seed = 0;
        around.stimulus.range = neighbours_of(open->second, kSide * kSide);
        return around;
    }
};

}  // namespace

void search_around_worst(Database& database, const Run& run, Worker& worker, const KnownIssues& known,
                         Clock::time_point deadline) {
    constexpr int kSearchesForEachCall = 16;
    std::map<std::pair<std::string, std::string>, SlicedCall> calls;
    for_each_result(
        database, run.number,
        [&](const StoredResult& stored) {
            const Vector vector = parse_vector_text(stored.vector.json);
            calls[{stored.op, params_json(vector)}].learn(vector, stored.result);
        },
        "stimulus = 'slice' AND status IN ('pass', 'fail')");
    // A run of chosen ranges alone is no sample.
    std::erase_if(calls, [](const auto& entry) { return entry.second.slices < 2; });
    worker.allowance().set_budget({.deadline = deadline});
    for (int round = 0; round < kSearchesForEachCall; ++round) {
        for (auto& [name, call] : calls) {
            const std::optional<Vector> vector = call.next();
            Result result = vector ? worker.try_within_budget(*vector) : Result{};
            if (!has_verdict(result.status)) {
                continue;
            }
            call.learn(*vector, result);
            known.apply(*vector, worker.allowance().facts(), result);
            WriteTransaction transaction(database);
            ResultWriter writer(database);
            writer.put(run.number, writer.add_vector(*vector), result);
            database.exec(fmt::format("UPDATE runs SET planned = planned + 1 WHERE run = {}", run.number));
            transaction.commit();
        }
    }
}

}  // namespace sweep
