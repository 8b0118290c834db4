// The smooth activations.
#include "kernels/ops/family.h"

namespace sweep {
namespace {

// Far from 0 they are all straight or flat, and so alike.
constexpr Interval kAroundTheBend{-8, 8};

double logistic(double x) {
    return 1 / (1 + std::exp(-x));
}

double log_one_plus_exp(double x) {
    return x > 0 ? x + std::log1p(std::exp(-x)) : std::log1p(std::exp(x));
}

// The members of ttnn.GeluVariant and ttnn.SigmoidMode.
constexpr double kGeluLut = 1;
constexpr double kGeluTanh = 2;
constexpr double kSigmoidFastExp = 1;
constexpr double kSigmoidLut = 2;

double gelu_reference(double x, const Scalars& s) {
    if (s[0] != kGeluTanh) {
        return x * std::erfc(-x / std::numbers::sqrt2) / 2;
    }
    // (1 + tanh(u)) / 2 would cancel for negative u.
    return x * logistic(2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi * (x + 0.044715 * x * x * x));
}

std::optional<Tolerance> gelu_limit(const Scalars& s, DType /*dtype*/) {
    return s[0] == kGeluLut || s[1] == 1 ? std::optional(Tolerance{.ulp = kAccuracyUlps, .absolute = 0.025})
                                         : std::nullopt;
}

std::optional<Tolerance> sigmoid_limit(const Scalars& s, DType /*dtype*/) {
    if (s[0] == kSigmoidFastExp) {
        return kLinearPower.limit;
    }
    return s[0] == kSigmoidLut ? std::optional(kChords.limit) : std::nullopt;
}

// PyTorch scales x in float32, and the exponential magnifies that rounding by as much as its argument.
double celu_scaled_in_float32(double x, const Scalars& s, DType /*dtype*/) {
    return x > 0 ? x : s[0] * std::expm1(as_float32(x * as_float32(1 / s[0])));
}

// `scaled` is x times beta, exact or rounded as in celu. The result jumps at the threshold, so the side is decided as
// every implementation does: in float32.
double softplus_of(double x, double scaled, const Scalars& s) {
    return as_float32(scaled) > as_float32(s[1]) ? x : log_one_plus_exp(scaled) / s[0];
}

double tanhshrink_reference(double x, const Scalars& /*scalars*/) {
    // Near 0 the difference cancels, and its series does not.
    const double square = x * x;
    return std::abs(x) < 0x1p-7 ? x * square * (1.0 / 3 - square * (2.0 / 15 - square * 17 / 315)) : x - std::tanh(x);
}

double xielu_reference(double x, const Scalars& s) {
    constexpr double kBeta = 0.5;
    constexpr double kEps = -1e-6;
    return x > 0 ? x * (s[0] * x + kBeta) : s[1] * std::expm1(std::min(x, kEps)) + (kBeta - s[1]) * x;
}

// Fills in what the whole family shares.
void add_smooth(Family& ops, UnaryOp op) {
    op.inputs = kAroundTheBend;
    op.knees = op.knees != nullptr ? op.knees : knees_at<0>;
    op.tolerance = kCancellation;
    op.tolerance_reason = kCancellationReason;
    ops.push_back(std::move(op));
}

}  // namespace

void add_activations(Family& ops) {
    constexpr auto kSigmoid = [](double x, const Scalars&) { return logistic(x); };
    constexpr auto kSilu = [](double x, const Scalars&) { return x * logistic(x); };

    add_smooth(ops, {
                        .name = "celu",
                        .aliases = {"aten.celu"},
                        .scalars = {{.name = "alpha", .default_value = 1, .own_default = 1, .nonzero = true}},
                        .other_scalars = {{2}},
                        .hard_scalars = {{-1.5}, {0.001}, {kHairAboveOne}, {1000}},
                        .implementation = Implementation::kComposite,
                        .cost = 7,
                        .reference = [](double x, const Scalars& s) { return x > 0 ? x : s[0] * std::expm1(x / s[0]); },
                        .rounded_reference = celu_scaled_in_float32,
                    });
    add_smooth(ops, {
                        .name = "elu",
                        .aliases = {"aten.elu"},
                        .fixed_arguments = {{"scale", "1"}, {"input_scale", "1"}},
                        .scalars = {{.name = "alpha", .default_value = 1, .own_default = 1}},
                        .other_scalars = {{0.5}},
                        .hard_scalars = {{0}, {-kHairAboveOne}, {1000}},
                        .reference = [](double x, const Scalars& s) { return x > 0 ? x : s[0] * std::expm1(x); },
                    });
    add_smooth(ops, {
                        .name = "gelu",
                        .aliases = {"aten.gelu"},
                        .fixed_arguments = {{"approximate", R"("none")"}},
                        .scalars = {{.name = "variant",
                                     .default_value = kNone,
                                     .kind = ScalarKind::kMember,
                                     .members = {"Accurate", "FastLut", "Tanh"},
                                     .ttnn_enum = "GeluVariant"},
                                    fast_mode()},
                        .hard_scalars = {{0, kNone}, {kGeluLut, kNone}, {kGeluTanh, kNone}, {kNone, 1}, {kNone, 0}},
                        .wider_limit = gelu_limit,
                        .wider_limit_reason =
                            "FastLut is six lines, which over 0 to 3 miss a curve with |f''| < 0.8 by up to 0.025.",
                        .reference = gelu_reference,
                        .has_own_rules = true,
                    });
    add_smooth(ops, {
                        .name = "log_sigmoid",
                        .aliases = {"aten.log_sigmoid", "aten.log_sigmoid_forward"},
                        .reference = [](double x, const Scalars&) { return -log_one_plus_exp(-x); },
                    });
    add_smooth(ops, with_fast_mode<kLinearPower>({
                        .name = "mish",
                        .aliases = {"aten.mish"},
                        .reference = [](double x, const Scalars&) { return x * std::tanh(log_one_plus_exp(x)); },
                    }));
    add_smooth(ops,
               {
                   .name = "selu",
                   .aliases = {"aten.selu"},
                   .scalars = {{.name = "scale", .default_value = 1.0507, .own_default = 1.0507009873554805},
                               {.name = "alpha", .default_value = 1.67326, .own_default = 1.6732632423543772}},
                   .other_scalars = {{2, 0.5}},
                   .hard_scalars = {{kHairAboveOne, 0}, {-0.5, 1000}},
                   .implementation = Implementation::kComposite,
                   .cost = 6,
                   .reference = [](double x, const Scalars& s) { return s[0] * (x > 0 ? x : s[1] * std::expm1(x)); },
               });
    add_smooth(
        ops,
        {
            .name = "sigmoid",
            .aliases = {"aten.sigmoid", "aten.special_expit"},
            .scalars = {{.name = "mode",
                         .default_value = kNone,
                         .kind = ScalarKind::kMember,
                         .members = {"Accurate", "AccurateWithFastExp", "FastApproximate"},
                         .ttnn_enum = "SigmoidMode"},
                        {.name = "vector_mode", .default_value = kNone, .integer = true, .allowed = {2, 4}}},
            .hard_scalars = {{0, 4}, {kSigmoidFastExp, kNone}, {kSigmoidLut, kNone}},
            .wider_limit = sigmoid_limit,
            .wider_limit_reason =
                "A fast exponential is off by up to 1/16 of the result, and a table of lines a unit long by up to 1/8.",
            .reference = kSigmoid,
            .has_own_rules = true,
        });
    add_smooth(ops, with_fast_mode<kLinearPower>({
                        .name = "sigmoid_accurate",
                        .reference = kSigmoid,
                    }));
    add_smooth(ops, {
                        .name = "silu",
                        .aliases = {"aten.silu"},
                        .reference = kSilu,
                    });
    add_smooth(ops, {
                        .name = "softplus",
                        .aliases = {"aten.softplus"},
                        .scalars = {{.name = "beta", .default_value = 1, .own_default = 1, .nonzero = true},
                                    {.name = "threshold", .default_value = 20, .own_default = 20}},
                        .other_scalars = {{2, 20}, {0.5, 1}},
                        .hard_scalars = {{-1, 20}, {100, 0}, {0.01, 1000}},
                        .knees =
                            [](const Scalars& s) {
                                return std::vector{0.0, s[1] / s[0]};
                            },
                        .reference = [](double x, const Scalars& s) { return softplus_of(x, x * s[0], s); },
                        .rounded_reference = [](double x, const Scalars& s,
                                                DType) { return softplus_of(x, as_float32(x * s[0]), s); },
                    });
    add_smooth(ops, {
                        .name = "softsign",
                        .implementation = Implementation::kComposite,
                        .cost = 4,
                        .reference = [](double x, const Scalars&) { return x / (1 + std::abs(x)); },
                    });
    // TT-NN runs silu for it, though 0.59 attaches hardswish as its golden function.
    add_smooth(ops, {
                        .name = "swish",
                        .reference = kSilu,
                    });
    add_smooth(ops, {
                        .name = "tanhshrink",
                        .reference = tanhshrink_reference,
                    });
    add_smooth(ops, {
                        .name = "softcap",
                        .scalars = {{.name = "beta", .default_value = 4, .nonzero = true}},
                        .other_scalars = {{1.5}},
                        .hard_scalars = {{50}, {-2}, {0.001}},
                        .dtypes = {DType::kBfloat16, DType::kBfloat8B},
                        .reference = [](double x, const Scalars& s) { return s[0] * std::tanh(x / s[0]); },
                        .has_own_rules = true,
                    });
    add_smooth(ops, {
                        .name = "xielu",
                        .scalars = {{.name = "alpha_p", .default_value = 0.8, .own_default = 0.8},
                                    {.name = "alpha_n", .default_value = 0.8, .own_default = 0.8}},
                        .other_scalars = {{0.25, 1.5}},
                        .hard_scalars = {{0, 0}, {100, -0.5}},
                        .dtypes = {DType::kBfloat16, DType::kFloat32},
                        .wider_limit = near_root_limit,
                        .wider_limit_reason = kNearRootReason,
                        .reference = xielu_reference,
                    });
}

}  // namespace sweep
