// Circular and hyperbolic functions, and their inverses.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/ops/trigonometry.cpp"
#include <hwy/foreach_target.h>

#include "kernels/ops/sleef-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sweep::HWY_NAMESPACE {
namespace {

constexpr Interval kTwoTurns{-2 * std::numbers::pi, 2 * std::numbers::pi};

// Taken in two halves, so that it overflows only where the result does.
HWY_INLINE Floats half_exp(Floats x) {
    const Floats root = sleef::exp(x * splat(0.5));
    return root * splat(0.5) * root;
}

HWY_INLINE Floats cosh_anywhere(Floats x) {
    const Floats half = half_exp(hn::Abs(x));
    return half + splat(0.25) / half;
}

HWY_INLINE Floats sinh_anywhere(Floats x) {
    const Floats size = hn::Abs(x);
    const Floats grown = sleef::expm1(size);
    const Floats near = (grown + grown / (grown + splat(1))) * splat(0.5);
    return hn::CopySign(hn::IfThenElse(size > splat(20), half_exp(size), near), x);
}

// SLEEF's asinh and acosh overflow where x squared does. Long before that, both are log(2x).
template <auto kInverse>
HWY_INLINE Floats inverse_hyperbolic(Floats x) {
    const Mask huge = hn::Abs(x) > splat(1e18);
    if (hn::AllFalse(FloatTag{}, huge)) {
        return kInverse(x);
    }
    const Floats at_edge = kInverse(hn::CopySign(splat(1e18), x));
    return hn::IfThenElse(huge, at_edge + hn::CopySign(sleef::log(hn::Abs(x) * splat(1e-18)), x), kInverse(x));
}

void add_records(Family& ops) {
    ops.push_back({
        .name = "acos",
        .aliases = {"aten.acos", "aten.arccos"},
        .domain = {-1, 1},
        .inputs = {-1, 1},
        .knees = knees_at<-1, 1>,
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .reference = [](double x, const Scalars&) { return std::acos(x); },
        .kernel = lanewise<sleef::acos>,
    });
    ops.push_back({
        .name = "acosh",
        .aliases = {"aten.acosh", "aten.arccosh"},
        .implementation = Implementation::kComposite,
        .cost = 18,
        .domain = {1, kInfinity},
        .inputs = {1, 8},
        .knees = knees_at<1>,
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .reference = [](double x, const Scalars&) { return std::acosh(x); },
        .kernel = lanewise<inverse_hyperbolic<sleef::acosh>>,
    });
    ops.push_back({
        .name = "asin",
        .aliases = {"aten.asin", "aten.arcsin"},
        .domain = {-1, 1},
        .inputs = {-1, 1},
        .knees = knees_at<-1, 0, 1>,
        .tolerance = kApproximation,
        .tolerance_reason = kApproximationReason,
        .reference = [](double x, const Scalars&) { return std::asin(x); },
        .kernel = lanewise<sleef::asin>,
    });
    ops.push_back({
        .name = "asinh",
        .aliases = {"aten.asinh", "aten.arcsinh"},
        .implementation = Implementation::kComposite,
        .cost = 12,
        .inputs = {-10, 10},
        .knees = knees_at<0>,
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .reference = [](double x, const Scalars&) { return std::asinh(x); },
        .kernel = lanewise<inverse_hyperbolic<sleef::asinh>>,
    });
    ops.push_back({
        .name = "atan",
        .aliases = {"aten.atan", "aten.arctan"},
        .inputs = {-10, 10},
        .knees = knees_at<-1, 0, 1>,
        .tolerance = kApproximation,
        .tolerance_reason = kApproximationReason,
        .reference = [](double x, const Scalars&) { return std::atan(x); },
        .kernel = lanewise<sleef::atan>,
    });
    ops.push_back({
        .name = "atanh",
        .aliases = {"aten.atanh", "aten.arctanh"},
        .implementation = Implementation::kComposite,
        .cost = 15,
        .domain = {-1, 1},
        .inputs = {-0.875, 0.875},
        .knees = knees_at<0>,
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .reference = [](double x, const Scalars&) { return std::atanh(x); },
        .kernel = lanewise<sleef::atanh>,
    });
    ops.push_back({
        .name = "cos",
        .aliases = {"aten.cos"},
        .inputs = kTwoTurns,
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .reference = [](double x, const Scalars&) { return std::cos(x); },
        .kernel = lanewise<sleef::cos>,
    });
    ops.push_back({
        .name = "cosh",
        .aliases = {"aten.cosh"},
        .implementation = Implementation::kComposite,
        .cost = 5,
        .domain = {-9, 9},
        .inputs = {-9, 9},
        .knees = knees_at<0>,
        .tolerance = kApproximation,
        .tolerance_reason = kApproximationReason,
        .reference = [](double x, const Scalars&) { return std::cosh(x); },
        .kernel = lanewise<cosh_anywhere>,
    });
    ops.push_back({
        .name = "sin",
        .aliases = {"aten.sin"},
        .inputs = kTwoTurns,
        .knees = knees_at<0>,
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .reference = [](double x, const Scalars&) { return std::sin(x); },
        .kernel = lanewise<sleef::sin>,
    });
    ops.push_back({
        .name = "sinh",
        .aliases = {"aten.sinh"},
        .implementation = Implementation::kComposite,
        .cost = 5,
        .domain = {-9, 9},
        .inputs = {-9, 9},
        .knees = knees_at<0>,
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .reference = [](double x, const Scalars&) { return std::sinh(x); },
        .kernel = lanewise<sinh_anywhere>,
    });
    ops.push_back({
        .name = "tan",
        .aliases = {"aten.tan"},
        .domain = {-1.45, 1.45},
        .inputs = {-1.375, 1.375},
        .knees = knees_at<-1, 0, 1>,
        .tolerance = kApproximation,
        .tolerance_reason = kApproximationReason,
        .reference = [](double x, const Scalars&) { return std::tan(x); },
        .kernel = lanewise<sleef::tan>,
    });
    ops.push_back({
        .name = "tanh",
        .aliases = {"aten.tanh"},
        .inputs = {-5, 5},
        .knees = knees_at<0>,
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .reference = [](double x, const Scalars&) { return std::tanh(x); },
        .kernel = lanewise<sleef::tanh>,
    });
}

}  // namespace
}  // namespace sweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sweep {

HWY_EXPORT(add_records);

void add_trigonometry(Family& ops) {
    HWY_DYNAMIC_DISPATCH(add_records)(ops);
}

}  // namespace sweep
#endif
