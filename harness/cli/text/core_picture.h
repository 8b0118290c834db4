// A picture, in text, of which core holds which shard.
#pragma once

#include <string>
#include <vector>

#include "harness/investigate/subject.h"
#include "shard_spec/placement.h"

namespace sweep {

// A line for each row of cores, each ending in a newline. A core shows its shard's number, "-" if it is in the grid but
// holds none, or "." outside the grid; a `marked` one has a "*". Empty for an interleaved tensor.
std::string draw_cores(const Placement& placement, const Chip& chip, const std::vector<Core>& marked = {});

// The output's shards, with the cores that have wrong elements marked.
std::string draw_damage(const Subject& subject);

}  // namespace sweep
