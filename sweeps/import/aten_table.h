// pytorch2.0_ttnn's per-op tables (docs/operations/aten.<op>.<overload>.md): the shapes that real models use.
#pragma once

#include <functional>
#include <string>

#include "kernels/ops/op.h"

namespace sweep {

constexpr std::size_t kMaxTableBytes = std::size_t{16} << 20;
// For a dimension that the table leaves symbolic ("s0 + 1"), and for both of a tensor with no shape.
constexpr std::int64_t kStandInDimension = 32;

struct TableRow {
    // From the heading above the table; null if there is none.
    const UnaryOp* op = nullptr;
    Shape shape{};
    // Names and values, as written.
    std::vector<std::pair<std::string, std::string>> arguments{};

    // What the row leaves out or unknown is None where the op allows that, as in ATen, and else the default.
    Scalars scalars_for(const UnaryOp& callee) const;
};

// Whether `name` is one of the op's `fixed_arguments`. Throws InputError if so and `text` is another value.
bool gives_fixed_argument(const UnaryOp& op, const std::string& name, std::string_view text);

// Throws InputError, and puts "NAME:LINE: " before it and before any from `take`.
void read_aten_table(std::string_view text, const std::string& name, const std::function<void(const TableRow&)>& take);

// "1,16,112,112", "[1, 16, 112, 112]" or "1x16x112x112"; "[]" has rank 0. Throws InputError.
Shape parse_shape_text(std::string_view text);

}  // namespace sweep
