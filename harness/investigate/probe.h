// Experiments: asking the device for the cause of a run's failures.
#pragma once

#include <functional>

#include "harness/investigate/shrink.h"
#include "results/store/runs.h"
#include "results/store/store.h"

namespace sweep {

// One experiment takes no more calls than this.
constexpr std::int64_t kCallsForOneCause = 150;

// Takes the failures that no confirmed finding explains, the commonest first, until the calls run out. From each it
// changes one thing at a time toward a plain vector, fits a condition, and tries to refute that on new vectors.
// Each experiment is stored with the run. It tries only vectors that `may_run`. `only` names the one failure to
// explain.
void probe_failures(Database& database, const Run& run, TrialBudget& trials, const Chip& chip,
                    const std::function<bool(const Vector&)>& may_run, std::optional<VectorKey> only = std::nullopt);

}  // namespace sweep
