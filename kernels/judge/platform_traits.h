// What a target does to special values whatever the op: it may have no NaN in bfloat16, or flush subnormals.
#pragma once

#include <optional>
#include <vector>

#include "kernels/formats/host_tensor.h"

namespace sweep {

struct PlatformTraits {
    // What `identity` gives for each, where that is something else.
    std::optional<double> nan{};
    std::optional<double> plus_infinity{};
    std::optional<double> minus_infinity{};
    bool loses_negative_zero = false;
    bool flushes_subnormals = false;

    // What the platform may make of the value. Empty if it keeps it.
    std::vector<double> stand_ins(double value) const;
};

// One tile of special values, in host form, for bfloat16 or float32.
std::vector<std::byte> special_values_tile(DType dtype);

// From what `identity` made of that tile.
PlatformTraits read_traits(const HostTensor& output);

}  // namespace sweep
