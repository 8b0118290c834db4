// The `probes` table: vectors that were tried beside a run. They are not in `facts`, and count in no pass rate.
#pragma once

#include <optional>
#include <vector>

#include "results/store/store.h"

namespace sweep {

enum class ProbeRole : std::uint8_t {
    // A result of the run itself, which cost no call.
    kRun,
    // The experiment's condition is fitted to it.
    kFit,
    // It ran after the condition was fixed.
    kTest,
    // The answer of `sweep shrink`, which belongs to no experiment.
    kShrunk,
};
template <>
inline constexpr auto kNames<ProbeRole> = std::to_array<std::string_view>({"run", "fit", "test", "shrunk"});

struct Probe {
    Vector vector;
    // Only its status, stage, blame, message, wrong, worst and damage are stored.
    Result result;
    ProbeRole role = ProbeRole::kFit;
};

// The first is the failure of the run that the others were chosen to explain.
using Experiment = std::vector<Probe>;

std::vector<Experiment> experiments_of(Database& database, std::int64_t run);

// Replaces one that starts from the same failure. The caller holds a WriteTransaction.
void store_experiment(Database& database, std::int64_t run, const Experiment& experiment);

// The caller holds a WriteTransaction.
void copy_probes(Database& source, std::int64_t source_run, Database& database, std::int64_t run);

struct ProbeResult {
    std::int64_t run = 0;
    Result result{};
};

// The vector's latest result as a probe, of that run or of any.
std::optional<ProbeResult> find_probe(Database& database, VectorKey key, std::optional<std::int64_t> run);

}  // namespace sweep
