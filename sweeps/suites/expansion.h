// From a suite, or a shape that is given, to vectors.
#pragma once

#include "sweeps/suites/designs.h"
#include "sweeps/suites/suite.h"
#include "sweeps/vector/vector.h"

namespace sweep {

struct Expansion {
    const Suite& suite;
    const Chip& chip;
    std::uint64_t seed = 0;
    // As the flags were given.
    bool sharded = false;
    bool interleaved = false;
    // In place of the op's own, whether or not it takes them.
    std::vector<DType> dtypes{};
    // For a shape. With none, TILE in interleaved memory and both when sharded.
    std::vector<Layout> layouts{};

    // The suite's groups. With neither `sharded` nor `interleaved`, both.
    void expand_suite(const UnaryOp& op, Designs& designs, const VectorSink& take) const;

    // With neither, in DRAM alone. If no sharding is legal, one that is not, so that the reason is stored.
    void expand_shape(const UnaryOp& op, const Scalars& params, const Shape& shape, const VectorSink& take) const;
};

}  // namespace sweep
