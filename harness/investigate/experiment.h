// One experiment: shrink a failure toward its twin, vary what is left, fit a condition, and try to refute that.
#pragma once

#include "harness/trial/worker.h"
#include "results/triage/triage.h"

namespace sweep {

constexpr std::int64_t kCallsForOneCause = 150;

// Explains the group's example, and returns whether its condition is confirmed. Each probe is stored as it comes, and
// so is that condition. `may_probe` is asked before each probe, within the worker's budget.
bool run_experiment(Database& database, const Run& run, Worker& worker, const FailureGroup& group,
                    const std::function<bool()>& may_probe);

}  // namespace sweep
