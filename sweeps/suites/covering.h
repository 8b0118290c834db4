// Covering designs: a few vectors that between them have every combination of forms.
#pragma once

#include <functional>
#include <vector>

#include "sweeps/suites/forms.h"

namespace sweep {

// Both give vectors without an op.

// Every triple of common forms and every pair with a rare one, as combinations_of counts them, that these dtypes allow
// and that some op can have.
std::vector<Vector> cover_combinations(const std::vector<DType>& dtypes,
                                       const std::function<bool(const Forms&)>& has_taker, const Chip& chip,
                                       Random random);

// Every single form of a placement. Ops that share a dtype share most of these tensors, and so their compiled kernels.
// An op that is made of other ops has their faults, so `few` keeps only the forms that it could get wrong by itself.
std::vector<Vector> cover_single_forms(const std::vector<DType>& dtypes, bool few, const Chip& chip,
                                       const Random& random);

}  // namespace sweep
