// After a sample of the float32 values: every value around the worst inputs that the sample found.
#pragma once

#include "harness/trial/worker.h"
#include "results/conditions/known_issues.h"
#include "results/store/runs.h"

namespace sweep {

// The part of a --budget that is kept for it.
constexpr double kShareForWorstSearch = 0.1;

// Its vectors become results of the run. It starts none after the deadline, and does nothing in a run without slices.
void search_around_worst(Database& database, const Run& run, Worker& worker, const KnownIssues& known,
                         Clock::time_point deadline);

}  // namespace sweep
