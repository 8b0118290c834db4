// Spending a budget on a run's failures, one experiment after another.
#pragma once

#include <functional>

#include "harness/trial/worker.h"
#include "results/triage/triage.h"

namespace sweep {

// Without a count of calls: half of the time that the run took, and at least two minutes.
Budget investigation_budget(std::optional<std::int64_t> calls, double run_seconds);

// Lines for people who wait.
using Teller = std::function<void(const std::string&)>;

// Takes the guesses and the unexplained failures that turn the run red, the new and the largest first, until the
// worker's budget is spent. `only` names one failure to explain instead. The findings are stored after each experiment.
// An interruption or the loss of the device ends it early, and loses nothing.
Triage investigate(Database& database, const Run& run, Worker& worker, const Teller& tell,
                   std::optional<VectorKey> only = std::nullopt);

}  // namespace sweep
