// What several failures have in common.
#pragma once

#include "results/triage/failure.h"
#include "results/triage/triage.h"

namespace sweep {

// At least one, in the order of their keys.
FailureGroup summarise(const Members& failures);

}  // namespace sweep
