// Vectors that differ from a failing one: toward its twin, and all around it.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "shard_spec/chip.h"
#include "shard_spec/random.h"
#include "sweeps/vector/vector.h"

namespace sweep {

// Makes one thing as it is in a plain vector, and offers ways to do so, the least changed first.
using Simplification = std::function<std::vector<Vector>(const Vector&, const Chip&, Random&)>;
const std::vector<Simplification>& simplifications();

// A bit for each thing that `vector` has and `plainest` lacks, and that could fail by itself: another op or dtype, say.
unsigned foreign_traits(const Vector& vector, const Vector& plainest);

// Tensors of many sizes and placements, without an op.
std::vector<Vector> varied_tensors(const Chip& chip, std::uint64_t seed);

// Thousands, most of which share what is not plain about `plainest`. They need not be legal, or distinct.
std::vector<Vector> variations_of(const Vector& plainest, const std::vector<Vector>& tensors,
                                  const std::vector<const UnaryOp*>& other_ops, const Chip& chip, Random& random);

}  // namespace sweep
