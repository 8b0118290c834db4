// Which TT-NN call stands for an op, and for PyTorch's name of it.
#pragma once

#include <string>

#include "kernels/ops/op.h"

namespace sweep {

struct Keyword {
    std::string_view name;
    double value;
    // Python is given an int, and `value` is whole.
    bool integer;
};

// The scalars of the TT-NN call. Those that are kNone are left out.
std::vector<Keyword> ttnn_keywords(const UnaryOp& op, const Scalars& scalars, DType dtype);

// "aten.polygamma(x, n=2) -> ttnn.polygamma(x, k=2), bfloat16 in and out". For a dtype that the op cannot take, it
// says that there is no lowering: nothing is ever cast.
std::string describe_lowering(const UnaryOp& op, const Scalars& scalars, DType dtype);

}  // namespace sweep
