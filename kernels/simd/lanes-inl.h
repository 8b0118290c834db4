// The vocabulary of kernels, for the SIMD target that is being compiled. Highway includes it once for each target.
#if defined(SWEEP_KERNELS_SIMD_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SWEEP_KERNELS_SIMD_LANES_INL_H
#undef SWEEP_KERNELS_SIMD_LANES_INL_H
#else
#define SWEEP_KERNELS_SIMD_LANES_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>

#include "kernels/simd/kernels.h"

HWY_BEFORE_NAMESPACE();
namespace sweep::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::CappedTag<float, kBlockElements>;
using Floats = hn::Vec<FloatTag>;
using Mask = hn::Mask<FloatTag>;
// An op's first scalars, each in every lane.
using Splats = std::array<Floats, 2>;

HWY_INLINE Floats splat(double value) {
    return hn::Set(FloatTag{}, static_cast<float>(value));
}

HWY_INLINE Floats one_where(Mask mask) {
    return hn::IfThenElseZero(mask, splat(1));
}

// Unlike Highway's Min and Max, these treat NaN alike on every target: a NaN input stays, a NaN bound does nothing.
HWY_INLINE Floats at_least(Floats x, Floats bound) {
    return hn::IfThenElse(x < bound, bound, x);
}

HWY_INLINE Floats at_most(Floats x, Floats bound) {
    return hn::IfThenElse(x > bound, bound, x);
}

HWY_INLINE Floats between(Floats x, Floats low, Floats high) {
    return at_most(at_least(x, low), high);
}

// A kernel from a function of (Floats) or of (Floats, const Splats&).
template <auto kFunction>
void lanewise(const float* input, float* output, std::size_t count, const Scalars& scalars) {
    [[maybe_unused]] const Splats splats{splat(scalars[0]), splat(scalars[1])};
    for (std::size_t i = 0; i < count; i += hn::Lanes(FloatTag{})) {
        const Floats x = hn::LoadU(FloatTag{}, input + i);
        if constexpr (requires { kFunction(x); }) {
            hn::StoreU(kFunction(x), FloatTag{}, output + i);
        } else {
            hn::StoreU(kFunction(x, splats), FloatTag{}, output + i);
        }
    }
}

}  // namespace sweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
