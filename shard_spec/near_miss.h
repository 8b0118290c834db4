// Specs that are one small step past a rule, so that `sweep audit` can ask the runtime whether it enforces the rule.
#pragma once

#include "shard_spec/generator.h"

namespace sweep {

// The recipe's `form` chooses the rule, and its dtype sizes the specs that overflow L1.
TensorSpec draw_near_miss(const Recipe& recipe, const Chip& chip, Random& random);

}  // namespace sweep
