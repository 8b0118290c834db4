// One experiment: shrink a failure toward its twin, vary what is left, fit a condition, and try to refute that.
#pragma once

#include <functional>

#include "harness/trial/worker.h"
#include "results/triage/triage.h"

namespace sweep {

constexpr std::int64_t kCallsForOneCause = 150;

struct ExperimentPlan {
    // Its example is the failure to explain.
    const FailureGroup& group;
    // From varied_tensors.
    const std::vector<Vector>& tensors;
    // It starts no probe after this, whatever is left of the worker's budget.
    Clock::time_point deadline;
    // Told before each probe.
    std::function<void()> on_probe;
};

// Each probe is stored as it comes, and so is the condition if it is confirmed. Returns whether it is.
bool run_experiment(Database& database, const Run& run, Worker& worker, const ExperimentPlan& plan);

}  // namespace sweep
