// What several failures have in common.
#pragma once

#include "results/triage/failure.h"
#include "results/triage/triage.h"

namespace sweep {

// In rising order. Those that overlap become one, as do those that lie within `gap` times their magnitude.
std::vector<Interval> merged(std::vector<Interval> intervals, double gap = 0);

// At least one, in the order of their keys.
FailureGroup summarise(const Members& failures);

}  // namespace sweep
