// Vectors all around a failing one, from which an experiment chooses its probes.
#pragma once

#include "results/triage/triage.h"
#include "shard_spec/random.h"

namespace sweep {

// Thousands, most of which share what is not plain about `plainest`, the shrunk example of the group. They need not be
// legal, or distinct.
std::vector<Vector> variations_of(const Vector& plainest, const FailureGroup& group, const Chip& chip, Random& random);

}  // namespace sweep
