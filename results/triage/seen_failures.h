// The bounds of an expected failure, from the failures that it is written for.
#pragma once

#include "results/triage/failure.h"
#include "sweeps/json/json_input.h"

namespace sweep {

// The keys of an entry that excuses these failures of one status, stage and blame, with a little room for other data,
// and nothing of another kind. With `same_seed`, the entry will hold only for runs on these very inputs.
Json bounds_of(const Members& failures, bool same_seed);

}  // namespace sweep
