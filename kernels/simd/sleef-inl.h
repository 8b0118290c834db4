// SLEEF's functions on the vectors of the SIMD target that is being compiled. Highway's own are wrong outside their
// ranges, and sleef.h declares only what the command line's target has.
#if defined(SWEEP_KERNELS_SIMD_SLEEF_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef SWEEP_KERNELS_SIMD_SLEEF_INL_H
#undef SWEEP_KERNELS_SIMD_SLEEF_INL_H
#else
#define SWEEP_KERNELS_SIMD_SLEEF_INL_H
#endif

#include "kernels/simd/lanes-inl.h"

#undef SWEEP_SLEEF
#define SWEEP_SLEEF_VECTOR(name, symbol)                            \
    extern "C" decltype(Floats::raw) symbol(decltype(Floats::raw)); \
    HWY_INLINE Floats name(Floats x) {                              \
        return Floats{symbol(x.raw)};                               \
    }
#if HWY_TARGET == HWY_AVX3
#define SWEEP_SLEEF(name, accuracy) SWEEP_SLEEF_VECTOR(name, Sleef_##name##f16_##accuracy##avx512f)
#elif HWY_TARGET == HWY_AVX2
#define SWEEP_SLEEF(name, accuracy) SWEEP_SLEEF_VECTOR(name, Sleef_##name##f8_##accuracy##avx2)
#else
#define SWEEP_SLEEF(name, accuracy)                         \
    extern "C" float Sleef_##name##f_##accuracy(float);     \
    HWY_INLINE Floats name(Floats x) {                      \
        return lane_by_lane(x, Sleef_##name##f_##accuracy); \
    }
#endif

HWY_BEFORE_NAMESPACE();
namespace sweep::HWY_NAMESPACE::sleef {

HWY_INLINE Floats lane_by_lane(Floats x, float (*function)(float)) {
    std::array<float, hn::MaxLanes(FloatTag{})> lanes{};
    hn::StoreU(x, FloatTag{}, lanes.data());
    std::ranges::transform(lanes, lanes.begin(), function);
    return hn::LoadU(FloatTag{}, lanes.data());
}

SWEEP_SLEEF(acos, u10)
SWEEP_SLEEF(asin, u10)
SWEEP_SLEEF(atan, u10)
SWEEP_SLEEF(atanh, u10)
SWEEP_SLEEF(cos, u10)
SWEEP_SLEEF(erf, u10)
SWEEP_SLEEF(erfc, u15)
SWEEP_SLEEF(exp, u10)
SWEEP_SLEEF(exp2, u10)
SWEEP_SLEEF(expm1, u10)
SWEEP_SLEEF(log, u10)
SWEEP_SLEEF(log10, u10)
SWEEP_SLEEF(log2, u10)
SWEEP_SLEEF(sin, u10)
SWEEP_SLEEF(tan, u10)
SWEEP_SLEEF(tanh, u10)

}  // namespace sweep::HWY_NAMESPACE::sleef
HWY_AFTER_NAMESPACE();

#endif
