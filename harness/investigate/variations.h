// Vectors all around a failing one, from which an experiment chooses its probes.
#pragma once

#include <vector>

#include "shard_spec/chip.h"
#include "shard_spec/random.h"
#include "sweeps/vector/vector.h"

namespace sweep {

// How many things `vector` has that `plainest` lacks and that could fail by themselves: a form, or another op.
int count_foreign_traits(const Vector& vector, const Vector& plainest);

// Tensors of many sizes and placements, without an op.
std::vector<Vector> varied_tensors(const Chip& chip, std::uint64_t seed);

// Thousands, most of which share what is not plain about `plainest`. They need not be legal, or distinct.
std::vector<Vector> variations_of(const Vector& plainest, const std::vector<Vector>& tensors,
                                  const std::vector<const UnaryOp*>& other_ops, const Chip& chip, Random& random);

}  // namespace sweep
