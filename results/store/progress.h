// What a database knows that bears on what to run next.
#pragma once

#include <unordered_map>

#include <unordered_set>
#include "results/store/runs.h"
#include "results/store/store.h"

namespace sweep {

// The settings that hold the fingerprints of a run's code, and their value where one could not be worked out.
constexpr const char* kOpsFingerprint = "ops_fingerprint";
constexpr const char* kRuntimeFingerprint = "runtime_fingerprint";
// Of all of the runtime but its kernels' sources.
constexpr const char* kHostFingerprint = "host_fingerprint";
constexpr std::string_view kUnknownFingerprint = "unknown";

// The latest run that `wanted` would repeat: the same vectors, judged in the same way, on the same target
// and commit. Its code may differ.
std::optional<Run> find_resumable(Database& database, const Run& wanted);

// Why the earlier run's verdicts may not hold for the code of `wanted`. Empty if they do.
std::string change_of_code(const Run& earlier, const Run& wanted);

// For each vector that has a verdict in the series: whether the latest one was a failure, or unstable.
std::unordered_map<VectorKey, bool> last_failed(Database& database, const Run& like);

// The JSON of the vectors that were red in the series' latest run.
std::vector<std::string> last_red(Database& database, const Run& like);

std::unordered_set<VectorKey> judged_in(Database& database, std::int64_t run);

struct RunTotals {
    std::int64_t judged = 0;
    std::int64_t red = 0;
    // Vectors that a failure of the harness or the device left without a verdict.
    std::int64_t owed = 0;
    std::int64_t last_worker = 0;
    // Vectors that found their kernels ready, and all for which the worker said whether they did.
    std::int64_t kernels_ready = 0;
    std::int64_t kernels_reported = 0;
};

RunTotals totals_of(Database& database, std::int64_t run);

}  // namespace sweep
