// The `probes` and `experiments` tables: vectors that were tried beside a run. They are not in `facts`, and count in no
// pass rate.
#pragma once

#include <optional>
#include <vector>

#include "results/store/store.h"

namespace sweep {

enum class ProbeRole : std::uint8_t {
    // A result of the run itself, which cost no call.
    kRun,
    // A vector that the experiment chose.
    kProbe,
    // The answer of `sweep shrink`, which belongs to no experiment.
    kShrunk,
};
template <>
inline constexpr auto kNames<ProbeRole> = std::to_array<std::string_view>({"run", "probe", "shrunk"});

struct Probe {
    Vector vector;
    // Only its status, stage, blame, message, wrong, worst and damage are stored.
    Result result;
    ProbeRole role = ProbeRole::kProbe;
};

struct Experiment {
    // The first is the failure of the run that the others were chosen to explain.
    std::vector<Probe> probes{};
    // Empty unless the probes confirmed one. SQL over `facts`, the same in words, and a clause on what it predicted.
    std::string condition{};
    std::string words{};
    std::string evidence{};
};

std::vector<Experiment> experiments_of(Database& database, std::int64_t run);

// For a vector that `sweep shrink` made. The caller holds a WriteTransaction.
void store_shrunk(Database& database, std::int64_t run, const Vector& vector, const Result& result);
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
