// A finding in a colleague's words.
#pragma once

#include "results/triage/failure.h"
#include "results/triage/triage.h"

namespace sweep {

constexpr std::size_t kLongestTitle = 120;

// "softplus returns 0 for bfloat16 inputs from -87 to -5.03", or "Hangs when resharding to another grid (31 ops)".
std::string title_of(const Finding& finding, const Members& members);

// For each dtype, how many inputs are wrong and by how much.
std::string describe_measurements(const Members& members);

}  // namespace sweep
