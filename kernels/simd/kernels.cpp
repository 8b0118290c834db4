#include "kernels/simd/kernels.h"

#include <map>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/simd/kernels.cpp"
#include <hwy/foreach_target.h>

#include "kernels/simd/sleef-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sweep::HWY_NAMESPACE {
namespace {

HWY_INLINE Floats between_scalars(Floats x, const Splats& s) {
    return between(x, s[0], s[1]);
}

// x + 3 is exact near -3, where x / 6 + 0.5 would cancel.
HWY_INLINE Floats hard_gate(Floats x) {
    return between(x + splat(3), splat(0), splat(6)) * splat(1.0 / 6);
}

HWY_INLINE Floats sigmoid(Floats x) {
    const Floats small = sleef::exp(hn::Neg(hn::Abs(x)));
    return hn::IfThenElse(x < splat(0), small, splat(1)) / (splat(1) + small);
}

Kernel kernel_named(std::string_view op) {
    static const std::map<std::string_view, Kernel> kernels{
        {"abs", lanewise<[](Floats x) HWY_ATTR { return hn::Abs(x); }>},
        {"acos", lanewise<sleef::acos>},
        {"asin", lanewise<sleef::asin>},
        {"atan", lanewise<sleef::atan>},
        {"atanh", lanewise<sleef::atanh>},
        {"ceil", lanewise<[](Floats x) HWY_ATTR { return hn::Ceil(x); }>},
        {"clamp", lanewise<between_scalars>},
        {"clip", lanewise<between_scalars>},
        {"cos", lanewise<sleef::cos>},
        {"erf", lanewise<sleef::erf>},
        {"erfc", lanewise<sleef::erfc>},
        {"exp", lanewise<sleef::exp>},
        {"exp2", lanewise<sleef::exp2>},
        {"expm1", lanewise<sleef::expm1>},
        {"floor", lanewise<[](Floats x) HWY_ATTR { return hn::Floor(x); }>},
        {"frac", lanewise<[](Floats x) HWY_ATTR { return x - hn::Trunc(x); }>},
        {"hardshrink",
         lanewise<[](Floats x, const Splats& s) HWY_ATTR { return hn::IfThenZeroElse(hn::Abs(x) <= s[0], x); }>},
        {"hardsigmoid", lanewise<hard_gate>},
        {"hardswish", lanewise<[](Floats x) HWY_ATTR { return x * hard_gate(x); }>},
        {"hardtanh", lanewise<between_scalars>},
        {"identity", lanewise<[](Floats x) HWY_ATTR { return x; }>},
        {"leaky_relu",
         lanewise<[](Floats x, const Splats& s) HWY_ATTR { return hn::IfThenElse(x > splat(0), x, x * s[0]); }>},
        {"log", lanewise<sleef::log>},
        {"log10", lanewise<sleef::log10>},
        {"log2", lanewise<sleef::log2>},
        {"neg", lanewise<[](Floats x) HWY_ATTR { return hn::Neg(x); }>},
        {"reciprocal", lanewise<[](Floats x) HWY_ATTR { return splat(1) / x; }>},
        {"relu", lanewise<[](Floats x) HWY_ATTR { return at_least(x, splat(0)); }>},
        {"relu6", lanewise<[](Floats x) HWY_ATTR { return between(x, splat(0), splat(6)); }>},
        {"relu_max", lanewise<[](Floats x, const Splats& s) HWY_ATTR { return at_least(at_most(x, s[0]), splat(0)); }>},
        {"relu_min", lanewise<[](Floats x, const Splats& s) HWY_ATTR { return at_least(x, s[0]); }>},
        {"rsqrt", lanewise<[](Floats x) HWY_ATTR { return splat(1) / hn::Sqrt(x); }>},
        {"sigmoid", lanewise<sigmoid>},
        {"sigmoid_accurate", lanewise<sigmoid>},
        {"signbit", lanewise<[](Floats x) HWY_ATTR { return one_where(hn::CopySign(splat(1), x) < splat(0)); }>},
        {"sin", lanewise<sleef::sin>},
        {"sqrt", lanewise<[](Floats x) HWY_ATTR { return hn::Sqrt(x); }>},
        {"square", lanewise<[](Floats x) HWY_ATTR { return x * x; }>},
        {"tan", lanewise<sleef::tan>},
        {"tanh", lanewise<sleef::tanh>},
        {"threshold", lanewise<[](Floats x, const Splats& s) HWY_ATTR { return hn::IfThenElse(x <= s[0], s[1], x); }>},
        {"trunc", lanewise<[](Floats x) HWY_ATTR { return hn::Trunc(x); }>},
    };
    const auto found = kernels.find(op);
    return found == kernels.end() ? nullptr : found->second;
}

}  // namespace
}  // namespace sweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sweep {

HWY_EXPORT(kernel_named);

Kernel find_kernel(std::string_view op) {
    return HWY_DYNAMIC_DISPATCH(kernel_named)(op);
}

}  // namespace sweep
#endif
