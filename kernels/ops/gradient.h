// What the records of the gradient ops share.
#pragma once

#include <optional>
#include <string_view>

#include "kernels/ops/family.h"

namespace sweep {

// How closely a derivative can be had.
enum class Slope : std::uint8_t {
    // It is 0, 1 or -1.
    kExact,
    kProduct,
    // It is a sum of terms of about 1, which cancel.
    kCancels,
};

struct GradientRecord {
    std::string_view name;
    // The op whose domain, inputs, knees and scalars it has, if that is not the name without "_bw".
    std::string_view forward{};
    Slope slope = Slope::kProduct;
    // TT-NN documents bfloat8_b for it.
    bool takes_blocks = false;
    // The keyword of a preallocated output, if it has one.
    std::string_view output_keyword{};
    // Where the forward op's inputs reach a pole of the derivative.
    std::optional<Interval> inputs{};
};

// Appends the record to `ops`, which has the forward op.
UnaryOp& add_gradient(Family& ops, const GradientRecord& record, double (*derivative)(const Point&));

}  // namespace sweep
