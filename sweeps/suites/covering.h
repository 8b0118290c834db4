// Covering designs: a few vectors that between them have every combination of forms.
#pragma once

#include <vector>

#include "sweeps/suites/forms.h"

namespace sweep {

// Both give vectors without an op.

// Every triple of common forms and every pair with a rare one, as combinations_of counts them, that these dtypes allow.
std::vector<Vector> cover_combinations(const std::vector<DType>& dtypes, const Chip& chip, Random random);

// Every single form. Ops that share a dtype share most of these tensors, and so their compiled kernels.
std::vector<Vector> cover_single_forms(const std::vector<DType>& dtypes, const Chip& chip, const Random& random);

}  // namespace sweep
