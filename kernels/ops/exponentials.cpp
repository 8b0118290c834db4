// Exponentials and logarithms.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/ops/exponentials.cpp"
#include <hwy/foreach_target.h>

#include "kernels/ops/sleef-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sweep::HWY_NAMESPACE {
namespace {

constexpr Interval kLogarithmInputs{0.125, 8};

double logit_reference(double x, const Scalars& s) {
    // Working from the nearer end keeps an eps that 1 - eps would lose. kNone bounds nothing.
    const double p = std::max(std::min(x, 1 - x), as_float32(s[0]));
    return std::copysign(std::log((1 - p) / p), x - 0.5);
}

HWY_INLINE Floats logit(Floats x, const Splats& s) {
    const Floats most = splat(1) - s[0];
    return sleef::log(between(x, s[0], most) / between(splat(1) - x, s[0], most));
}

void rpow_kernel(const KernelArgs<float>& args) {
    const Floats base = splat(args.scalars[0]);
    const Floats log2_base = sleef::log2(base);
    map_floats(args,
               [&](Floats x) HWY_ATTR { return hn::IfThenElse(base == splat(1), base, sleef::exp2(x * log2_base)); });
}

// SLEEF's log1p overflows above 1e38, long after adding 1 has stopped mattering.
HWY_INLINE Floats log1p_anywhere(Floats x) {
    const Mask huge = x > splat(1e30);
    return hn::AllFalse(FloatTag{}, huge) ? sleef::log1p(x) : hn::IfThenElse(huge, sleef::log(x), sleef::log1p(x));
}

void add_records(Family& ops) {
    ops.push_back({
        .name = "exp",
        .aliases = {"aten.exp"},
        .inputs = {-10, 10},
        .knees = knees_at<0>,
        .tolerance = kApproximation,
        .tolerance_reason = kApproximationReason,
        .reference = [](double x, const Scalars&) { return std::exp(x); },
        .kernel = lanewise<sleef::exp>,
    });
    ops.push_back({
        .name = "exp2",
        .aliases = {"aten.exp2", "aten.special_exp2"},
        .inputs = {-10, 10},
        .knees = knees_at<0>,
        .tolerance = kApproximation,
        .tolerance_reason = kApproximationReason,
        .reference = [](double x, const Scalars&) { return std::exp2(x); },
        .kernel = lanewise<sleef::exp2>,
    });
    ops.push_back({
        .name = "expm1",
        .aliases = {"aten.expm1", "aten.special_expm1"},
        .inputs = {-10, 10},
        .knees = knees_at<0>,
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .reference = [](double x, const Scalars&) { return std::expm1(x); },
        .kernel = lanewise<sleef::expm1>,
    });
    ops.push_back({
        .name = "log",
        .aliases = {"aten.log"},
        .domain = kPositive,
        .inputs = kLogarithmInputs,
        .knees = knees_at<1>,
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .reference = [](double x, const Scalars&) { return std::log(x); },
        .kernel = lanewise<sleef::log>,
    });
    ops.push_back({
        .name = "log10",
        .aliases = {"aten.log10"},
        .domain = kPositive,
        .inputs = kLogarithmInputs,
        .knees = knees_at<1>,
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .reference = [](double x, const Scalars&) { return std::log10(x); },
        .kernel = lanewise<sleef::log10>,
    });
    ops.push_back({
        .name = "log1p",
        .aliases = {"aten.log1p", "aten.special_log1p"},
        .domain = {-1, 1e7},
        .inputs = {-0.75, 7},
        .knees = knees_at<0>,
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .reference = [](double x, const Scalars&) { return std::log1p(x); },
        .kernel = lanewise<log1p_anywhere>,
    });
    ops.push_back({
        .name = "log2",
        .aliases = {"aten.log2"},
        .domain = kPositive,
        .inputs = kLogarithmInputs,
        .knees = knees_at<1>,
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .reference = [](double x, const Scalars&) { return std::log2(x); },
        .kernel = lanewise<sleef::log2>,
    });
    ops.push_back({
        .name = "logit",
        .aliases = {"aten.logit", "aten.special_logit"},
        .scalars = {{.name = "eps", .default_value = 0.001, .optional = true, .allowed = {0, 0.5}}},
        .other_scalars = {{0.2}},
        .implementation = Implementation::kComposite,
        .cost = 30,
        .inputs = {-0.25, 1.25},
        .knees =
            [](const Scalars& s) {
                return std::isnan(s[0]) ? std::vector{0.5} : std::vector{s[0], 0.5, 1 - s[0]};
            },
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .reference = logit_reference,
        .kernel = lanewise<logit>,
    });
    ops.push_back({
        .name = "rpow",
        .aliases = {"aten.pow.Scalar"},
        // TT-NN's word for the base.
        .scalars = {{.name = "exponent",
                     .default_value = 2,
                     .aten_name = "self",
                     .allowed = {kSmallestNormal, std::numeric_limits<float>::max()}}},
        .other_scalars = {{0.75}},
        .implementation = Implementation::kComposite,
        .tilizes = true,
        .cost = 2,
        .domain = {-kInfinity, 28},
        .inputs = {-8, 8},
        .knees = knees_at<0>,
        .tolerance = kApproximation,
        .tolerance_reason = kApproximationReason,
        .reference = [](double x, const Scalars& s) { return std::pow(as_float32(s[0]), x); },
        .kernel = rpow_kernel,
    });
}

}  // namespace
}  // namespace sweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sweep {

HWY_EXPORT(add_records);

void add_exponentials(Family& ops) {
    HWY_DYNAMIC_DISPATCH(add_records)(ops);
}

}  // namespace sweep
#endif
