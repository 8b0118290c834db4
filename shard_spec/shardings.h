// The ways to shard a shape that is given.
#pragma once

#include "shard_spec/placement.h"

namespace sweep {

// How many shards the grid has room for, down (height) and across (width).
Extent shard_capacity(const Sharding& sharding);

// Candidates for the rules to judge, from the smallest grid up. On each grid the helper's forms come first, then the
// smallest shard that an op could take, which the helper seldom finds for a shape that is not made of whole tiles.
std::vector<Sharding> candidate_shardings(const Shape& shape, Layout layout, Strategy strategy, Orientation orientation,
                                          const Chip& chip);

}  // namespace sweep
