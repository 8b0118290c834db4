// The judge's fast path: one SIMD pass that clears a stretch of right elements and takes its statistics. Every SIMD
// width adds in the same order, so all give the same figures.
#pragma once

#include <optional>

#include "kernels/judge/expected.h"
#include "kernels/judge/moments.h"

namespace sweep {

struct Origins {
    double got = 0;
    double want = 0;
};

struct Screened {
    Moments moments;
    double max_abs_error = 0;
    double max_ulp_error = 0;
    std::int64_t lost = 0;
};

// Empty if an element may be wrong, or is not an ordinary float: the caller then looks at each. `count` is a multiple
// of 16.
std::optional<Screened> screen(const Expected& expected, const HostTensor& got, const Tolerance& tolerance,
                               Origins origins, std::int64_t first, std::int64_t count);

// The exponent field of each value, or for a block float the largest of each 16. Only a block float's can be 255.
void take_exponents(DType dtype, const float* values, std::int64_t count, std::uint8_t* exponents);

}  // namespace sweep
