// The model's SIMD kernels. An op needs none: the model computes the others from their references.
#pragma once

#include "kernels/ops/op.h"

namespace sweep {

// On floats, for any scalars: exact where its op is, and otherwise within kAccuracyUlps of float32 on every input. The
// arrays do not overlap, and `count` is a multiple of 16.
using Kernel = void (*)(const float* input, float* output, std::size_t count, const Scalars& scalars);

// The one that suits this host, or null.
Kernel find_kernel(std::string_view op);

}  // namespace sweep
