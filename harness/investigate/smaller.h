// The ways to make a vector plainer or smaller. They only propose: a call decides.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "sweeps/vector/vector.h"

namespace sweep {

// How far it is from its twin, then its elements with their padding, its cores, its elements and its rank.
std::array<std::int64_t, 5> size_of(const Vector& vector);

// Changes one thing, by the largest step first. What it offers need be neither legal nor smaller.
using Reduction = std::function<std::vector<Vector>(const Vector&, const Chip&)>;

// These take away one form each, the rare ones first, and return the scalars and the values to their defaults.
const std::vector<Reduction>& toward_twin();
// These keep the forms. Those that gain most come first.
const std::vector<Reduction>& toward_one_tile();

}  // namespace sweep
