// The ways to make a vector smaller or plainer.
#pragma once

#include <array>
#include <functional>

#include <vector>

#include "sweeps/vector/vector.h"

namespace sweep {

// Elements with their padding, then cores, then elements, then how much is not at its default. Less is smaller.
std::array<std::int64_t, 4> size_of(const Vector& vector);

// Changes one thing, by the largest step first. What it offers need be neither legal nor smaller.
using Reduction = std::function<std::vector<Vector>(const Vector&, const Chip&)>;

// Those that gain most come first.
const std::vector<Reduction>& reductions();

}  // namespace sweep
