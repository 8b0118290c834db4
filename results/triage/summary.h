// Saying in a few fields what a set of failures has in common.
#pragma once

#include "results/triage/observations.h"

namespace sweep::mining {

// At least one of them is not a probe.
FailureGroup summarise(const std::vector<const Failure*>& failures);

}  // namespace sweep::mining
