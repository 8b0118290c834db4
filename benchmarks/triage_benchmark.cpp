// Triage of 100,000 stored results, from opening the query to the last finding.
#include <benchmark/benchmark.h>
#include <sys/resource.h>
#include <unistd.h>

#include <random>

#include "results/conditions/rule_book.h"
#include "results/triage/triage.h"
#include "sweeps/suites/selection.h"

namespace sweep {
namespace {

constexpr std::int64_t kResults = 100'000;

// Five causes, two of them alike in all but their conditions.
Result planted(const Vector& vector) {
    const Placement placement = vector.input_placement();
    const bool sharded = placement.is_sharded();
    if (vector.layout == Layout::kRowMajor && vector.shape.width() <= 64) {
        return {.status = Status::kCrash, .stage = Stage::kOp, .message = "signal 11"};
    }
    if (sharded && placement.sharding().strategy == Strategy::kHeight && placement.shard_count() > 32) {
        return {.status = Status::kError, .stage = Stage::kOp, .message = "too many cores"};
    }
    if (sharded && placement.shards_across > 1 && placement.pages_in_shard().height > 1) {
        return {.status = Status::kFail, .stage = Stage::kDownload};
    }
    if ((vector.dtype == DType::kBfloat8B && vector.shape.width() % 16 != 0) || (sharded && placement.is_uneven())) {
        return {.status = Status::kFail, .stage = Stage::kOp};
    }
    return {.status = Status::kPass};
}

// Each status and each message takes a search of its own, so this is the costly kind of noise.
Result random_failure(std::mt19937& random) {
    constexpr std::array kStatuses{Status::kFail, Status::kError, Status::kCrash, Status::kTimeout};
    const auto letter = static_cast<char>('a' + random() % 26);
    return {kStatuses.at(random() % kStatuses.size()), Stage::kOp, std::string("message ") + letter};
}

void store_run(Database& database, Run& run, std::int64_t noise_percent) {
    WriteTransaction transaction(database);
    create_run(database, run);
    ResultWriter writer(database);
    std::mt19937 random(1);
    const RuleBook rules;
    VectorKey stored = 0;
    for (Selection selection{.all = true}; stored < kResults; ++selection.seed) {
        select_vectors(selection, [&](Vector&& vector) {
            if (stored < kResults && !rules.check(vector)) {
                const VectorKey key = writer.add_vector(vector);
                const bool noise = static_cast<std::int64_t>(random() % 100) < noise_percent;
                writer.put(run.number, key, noise ? random_failure(random) : planted(vector));
                stored = std::max(stored, key);
            }
        });
    }
    transaction.commit();
}

void triage_100000_results(benchmark::State& state) {
    const auto folder = std::filesystem::temp_directory_path() / ("sweep-triage-" + std::to_string(getpid()));
    std::filesystem::create_directory(folder);
    {
        Database database = open_database(folder / "sweep.db", Access::kCreate);
        Run run{.device = "model"};
        store_run(database, run, state.range(0));
        for ([[maybe_unused]] auto iteration : state) {
            const Triage sorted = triage(database, run.number);
            state.counters["results"] = static_cast<double>(sorted.judged);
            state.counters["findings"] = static_cast<double>(sorted.findings.size());
        }
    }
    std::filesystem::remove_all(folder);
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    state.counters["process_peak_MB"] = static_cast<double>(usage.ru_maxrss) / 1024;
}
BENCHMARK(triage_100000_results)->ArgName("noise_percent")->Arg(2)->Arg(20)->Unit(benchmark::kSecond)->Iterations(1);

}  // namespace
}  // namespace sweep
