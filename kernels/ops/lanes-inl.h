// The vocabulary of kernels, for the SIMD target that is being compiled. Highway includes it once for each target.
#if defined(SWEEP_KERNELS_OPS_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SWEEP_KERNELS_OPS_LANES_INL_H
#undef SWEEP_KERNELS_OPS_LANES_INL_H
#else
#define SWEEP_KERNELS_OPS_LANES_INL_H
#endif

#include <hwy/highway.h>

#include "kernels/ops/family.h"

HWY_BEFORE_NAMESPACE();
namespace sweep::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::CappedTag<float, kBlockElements>;
using IntTag = hn::RebindToSigned<FloatTag>;
using Floats = hn::Vec<FloatTag>;
using Ints = hn::Vec<IntTag>;
using Mask = hn::Mask<FloatTag>;
// An op's scalars, each in every lane.
using Splats = std::array<Floats, std::tuple_size_v<Scalars>>;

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

template <typename Function>
HWY_INLINE void map_floats(const KernelArgs<float>& args, Function function) {
    const float* input = args.input;
    float* output = args.output;
    for (std::size_t i = 0, count = args.count; i < count; i += hn::Lanes(FloatTag{})) {
        hn::StoreU(function(hn::LoadU(FloatTag{}, input + i)), FloatTag{}, output + i);
    }
}

// A kernel from a function of (Floats) or of (Floats, const Splats&).
template <auto kFunction>
void lanewise(const KernelArgs<float>& args) {
    const Splats scalars{splat(args.scalars[0]), splat(args.scalars[1]), splat(args.scalars[2])};
    map_floats(args, [&](Floats x) HWY_ATTR {
        if constexpr (requires { kFunction(x); }) {
            return kFunction(x);
        } else {
            return kFunction(x, scalars);
        }
    });
}

// An int32 kernel from a function of (Ints).
template <auto kFunction>
void int_lanewise(const KernelArgs<std::int32_t>& args) {
    const std::int32_t* input = args.input;
    std::int32_t* output = args.output;
    for (std::size_t i = 0, count = args.count; i < count; i += hn::Lanes(IntTag{})) {
        hn::StoreU(kFunction(hn::LoadU(IntTag{}, input + i)), IntTag{}, output + i);
    }
}

}  // namespace sweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
