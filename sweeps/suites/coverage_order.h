// The order for a run with a time limit: the one that meets every pair of fact values soonest.
#pragma once

#include <span>
#include <vector>

#include "sweeps/vector/vector.h"

namespace sweep {

// A permutation of the indices. The vectors have ops.
std::vector<std::size_t> coverage_order(std::span<const Vector> vectors, std::uint64_t seed);

struct PairCoverage {
    std::int64_t covered = 0;
    std::int64_t total = 0;
};

// How many of the pairs that `all` has are met by those of its vectors that `ran`.
PairCoverage pair_coverage(std::span<const Vector> all, const std::vector<bool>& ran);

}  // namespace sweep
