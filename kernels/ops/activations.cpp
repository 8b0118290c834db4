// The smooth activations.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/ops/activations.cpp"
#include <hwy/foreach_target.h>

#include "kernels/ops/sleef-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sweep::HWY_NAMESPACE {
namespace {

// Far from 0 they are all straight or flat, and so alike.
constexpr Interval kAroundTheBend{-8, 8};
constexpr Interval kAboveZero{kSmallestNormal, std::numeric_limits<float>::max()};

double logistic(double x) {
    return 1 / (1 + std::exp(-x));
}

double log_one_plus_exp(double x) {
    return x > 0 ? x + std::log1p(std::exp(-x)) : std::log1p(std::exp(x));
}

HWY_INLINE Floats sigmoid(Floats x) {
    const Floats small = sleef::exp(hn::Neg(hn::Abs(x)));
    return hn::IfThenElse(x < splat(0), small, splat(1)) / (splat(1) + small);
}

HWY_INLINE Floats softplus(Floats x) {
    return at_least(x, splat(0)) + sleef::log1p(sleef::exp(hn::Neg(hn::Abs(x))));
}

// tanh(log(1 + e)) is n / (n + 2) with n = e (e + 2), which is 1 in float32 from x = 20 on.
HWY_INLINE Floats mish(Floats x) {
    const Floats e = sleef::exp(at_most(x, splat(20)));
    const Floats n = e * (e + splat(2));
    return x * (n / (n + splat(2)));
}

HWY_INLINE Floats exponential_unit(Floats x, Floats alpha, Floats exponent) {
    return hn::IfThenElse(x > splat(0), x, alpha * sleef::expm1(exponent));
}

// Fills in what the whole family shares.
void add(Family& ops, UnaryOp op) {
    op.inputs = kAroundTheBend;
    op.knees = op.knees != nullptr ? op.knees : knees_at<0>;
    op.tolerance = kCancellation;
    op.tolerance_reason = kCancellationReason;
    ops.push_back(std::move(op));
}

void add_records(Family& ops) {
    constexpr auto kSigmoid = [](double x, const Scalars&) { return logistic(x); };
    constexpr auto kSilu = [](double x, const Scalars&) { return x * logistic(x); };
    constexpr auto kSiluKernel = lanewise<[](Floats x) HWY_ATTR { return x * sigmoid(x); }>;

    add(ops,
        {
            .name = "celu",
            .aliases = {"aten.celu"},
            .scalars = {{.name = "alpha", .default_value = 1, .allowed = kAboveZero}},
            .other_scalars = {{2}},
            .implementation = Implementation::kComposite,
            .cost = 7,
            .reference = [](double x, const Scalars& s) { return x > 0 ? x : s[0] * std::expm1(x / s[0]); },
            .kernel = lanewise<[](Floats x, const Splats& s) HWY_ATTR { return exponential_unit(x, s[0], x / s[0]); }>,
        });
    add(ops, {
                 .name = "elu",
                 .aliases = {"aten.elu"},
                 .fixed_arguments = {{"scale", "1"}, {"input_scale", "1"}},
                 .scalars = {{.name = "alpha", .default_value = 1}},
                 .other_scalars = {{0.5}},
                 .reference = [](double x, const Scalars& s) { return x > 0 ? x : s[0] * std::expm1(x); },
                 .kernel = lanewise<[](Floats x, const Splats& s) HWY_ATTR { return exponential_unit(x, s[0], x); }>,
             });
    add(ops, {
                 .name = "gelu",
                 .aliases = {"aten.gelu"},
                 .fixed_arguments = {{"approximate", R"("none")"}},
                 .reference = [](double x, const Scalars&) { return x * std::erfc(-x / std::numbers::sqrt2) / 2; },
                 .kernel = lanewise<[](Floats x) HWY_ATTR {
                     return x * (splat(0.5) * sleef::erfc(x * splat(-1 / std::numbers::sqrt2)));
                 }>,
             });
    add(ops, {
                 .name = "log_sigmoid",
                 .aliases = {"aten.log_sigmoid", "aten.log_sigmoid_forward"},
                 .reference = [](double x, const Scalars&) { return -log_one_plus_exp(-x); },
                 .kernel = lanewise<[](Floats x) HWY_ATTR { return hn::Neg(softplus(hn::Neg(x))); }>,
             });
    add(ops, {
                 .name = "mish",
                 .aliases = {"aten.mish"},
                 .domain = {-20, kInfinity},
                 .reference = [](double x, const Scalars&) { return x * std::tanh(log_one_plus_exp(x)); },
                 .kernel = lanewise<mish>,
             });
    add(ops,
        {
            .name = "selu",
            .aliases = {"aten.selu"},
            .scalars = {{.name = "scale", .default_value = 1.0507}, {.name = "alpha", .default_value = 1.67326}},
            .other_scalars = {{2, 0.5}},
            .implementation = Implementation::kComposite,
            .cost = 6,
            .reference = [](double x, const Scalars& s) { return s[0] * (x > 0 ? x : s[1] * std::expm1(x)); },
            .kernel = lanewise<[](Floats x, const Splats& s) HWY_ATTR { return s[0] * exponential_unit(x, s[1], x); }>,
        });
    add(ops, {.name = "sigmoid",
              .aliases = {"aten.sigmoid", "aten.special_expit"},
              .reference = kSigmoid,
              .kernel = lanewise<sigmoid>});
    add(ops, {.name = "sigmoid_accurate", .reference = kSigmoid, .kernel = lanewise<sigmoid>});
    add(ops, {.name = "silu", .aliases = {"aten.silu"}, .reference = kSilu, .kernel = kSiluKernel});
    add(ops, {
                 .name = "softplus",
                 .aliases = {"aten.softplus"},
                 .scalars = {{.name = "beta", .default_value = 1, .allowed = kAboveZero},
                             {.name = "threshold", .default_value = 20}},
                 .other_scalars = {{2, 20}, {0.5, 1}},
                 .knees =
                     [](const Scalars& s) {
                         return std::vector{0.0, s[1] / s[0]};
                     },
                 .reference =
                     [](double x, const Scalars& s) {
                         // The result jumps at the threshold, so the side is decided as every implementation does: in
                         // float32.
                         const bool linear = as_float32(x * as_float32(s[0])) > as_float32(s[1]);
                         return linear ? x : log_one_plus_exp(x * s[0]) / s[0];
                     },
                 .kernel = lanewise<[](Floats x, const Splats& s) HWY_ATTR {
                     return hn::IfThenElse(s[1] < x * s[0], x, softplus(x * s[0]) / s[0]);
                 }>,
             });
    add(ops, {
                 .name = "softsign",
                 .implementation = Implementation::kComposite,
                 .cost = 4,
                 .reference = [](double x, const Scalars&) { return x / (1 + std::abs(x)); },
                 .kernel = lanewise<[](Floats x) HWY_ATTR { return x / (splat(1) + hn::Abs(x)); }>,
             });
    // TT-NN runs silu for it, though 0.59 attaches hardswish as its golden function.
    add(ops, {.name = "swish", .reference = kSilu, .kernel = kSiluKernel});
    add(ops, {
                 .name = "tanhshrink",
                 .reference = [](double x, const Scalars&) { return x - std::tanh(x); },
                 .kernel = lanewise<[](Floats x) HWY_ATTR { return x - sleef::tanh(x); }>,
             });
}

}  // namespace
}  // namespace sweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sweep {

HWY_EXPORT(add_records);

void add_activations(Family& ops) {
    HWY_DYNAMIC_DISPATCH(add_records)(ops);
}

}  // namespace sweep
#endif
