// The gradients of the ops that are curves.
#include "kernels/ops/gradient.h"
#include "kernels/ops/special_references.h"

namespace sweep {
namespace {

constexpr Interval kInsideOne{-0.875, 0.875};
constexpr Interval kAboveZero{0.5, 8};
constexpr Interval kProbabilities{0.0625, 0.9375};

double sigmoid_of(double x) {
    return 1 / (1 + std::exp(-x));
}

double sigmoid_slope(double x) {
    return sigmoid_of(x) * sigmoid_of(-x);
}

// `variant` is a member of ttnn.GeluVariant.
double gelu_slope(double x, double variant) {
    constexpr double kScale = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
    constexpr double kCubic = 0.044715;
    if (variant != 1) {
        return std::erfc(-x / std::numbers::sqrt2) / 2 + x * std::exp(-x * x / 2) * kScale / 2;
    }
    const double inner = 2 * kScale * (x + kCubic * x * x * x);
    return sigmoid_of(inner) + x * sigmoid_slope(inner) * 2 * kScale * (1 + 3 * kCubic * x * x);
}

ScalarSpec gelu_variant() {
    return {.name = "variant",
            .default_value = kNone,
            .kind = ScalarKind::kMember,
            .members = {"Accurate", "Tanh"},
            .ttnn_enum = "GeluVariant"};
}

double erf_slope(const Point& p) {
    return 2 * std::numbers::inv_sqrtpi * std::exp(-p.rounded(p.x * p.x));
}

double asin_slope(const Point& p) {
    return 1 / std::sqrt(1 - p.rounded(p.x * p.x));
}

double multigammaln_slope(const Point& p) {
    return reference::digamma(p.x) + reference::digamma(p.x - 0.5) + reference::digamma(p.x - 1) +
           reference::digamma(p.x - 1.5);
}

void add_activation_gradients(Family& ops) {
    using enum Slope;
    add_gradient(ops, {"celu_bw"},
                 [](const Point& p) -> double { return p.x > 0 ? 1 : std::exp(p.rounded(p.x / p.scalars[0])); });
    add_gradient(ops, {"elu_bw"}, [](const Point& p) -> double { return p.x > 0 ? 1 : p.scalars[0] * std::exp(p.x); });
    UnaryOp& gelu = add_gradient(ops, {"gelu_bw", "gelu", kCancels, true, "input_grad"},
                                 [](const Point& p) { return gelu_slope(p.x, p.scalars[0]); });
    gelu.dtypes = floats_and({});
    gelu.scalars = {gelu_variant()};
    gelu.hard_scalars = {{1}};
    UnaryOp& biased = add_gradient(ops, {"bias_gelu_bw", "gelu", kCancels}, [](const Point& p) {
        return gelu_slope(p.rounded(p.x + p.scalars[0]), p.scalars[1]);
    });
    biased.dtypes = floats_and({});
    biased.knees = nullptr;
    biased.scalars = {{.name = "bias", .default_value = 0.5, .positional = true}, gelu_variant()};
    biased.other_scalars = {{-2, kNone}};
    biased.hard_scalars = {{0.5, 1}};
    add_gradient(ops, {"log_sigmoid_bw", "log_sigmoid", kCancels, true},
                 [](const Point& p) { return sigmoid_of(-p.x); });
    add_gradient(ops, {"selu_bw", "silu", kProduct, true}, [](const Point& p) -> double {
        return 1.0507009873554805 * (p.x > 0 ? 1 : 1.6732632423543772 * std::exp(p.x));
    });
    add_gradient(ops, {"sigmoid_bw", "sigmoid", kCancels, true}, [](const Point& p) { return sigmoid_slope(p.x); });
    add_gradient(ops, {"silu_bw", "silu", kCancels, true, "input_grad"},
                 [](const Point& p) { return sigmoid_of(p.x) + p.x * sigmoid_slope(p.x); });
    add_gradient(ops, {"softplus_bw"}, [](const Point& p) -> double {
        return as_float32(p.x * p.scalars[0]) > p.scalars[1] ? 1 : sigmoid_of(p.rounded(p.x * p.scalars[0]));
    }).hard_scalars = {{-1, 20}};
    add_gradient(ops, {"softsign_bw"}, [](const Point& p) { return 1 / ((1 + std::abs(p.x)) * (1 + std::abs(p.x))); });
    add_gradient(ops, {"tanh_bw", "tanh", kCancels, false, "input_grad"},
                 [](const Point& p) { return 4 * sigmoid_slope(2 * p.x); });
    add_gradient(ops, {"tanhshrink_bw", "tanhshrink", kCancels, true},
                 [](const Point& p) { return std::tanh(p.x) * std::tanh(p.x); });
}

void add_power_gradients(Family& ops) {
    using enum Slope;
    add_gradient(ops, {"exp_bw", "exp", kProduct, true, "input_grad"}, [](const Point& p) { return std::exp(p.x); });
    add_gradient(ops, {.name = "exp2_bw", .takes_blocks = true},
                 [](const Point& p) { return p.rounded(std::exp2(p.x)) * std::numbers::ln2; });
    add_gradient(ops, {"expm1_bw", "expm1", kCancels, true}, [](const Point& p) { return std::exp(p.x); });
    add_gradient(ops, {"log_bw"}, [](const Point& p) { return 1 / p.x; });
    add_gradient(ops, {"log10_bw"}, [](const Point& p) { return std::numbers::log10e / p.x; });
    add_gradient(ops, {"log2_bw"}, [](const Point& p) { return std::numbers::log2e / p.x; });
    add_gradient(ops, {"log1p_bw"}, [](const Point& p) { return 1 / (1 + p.x); });
    add_gradient(ops, {.name = "logit_bw", .forward = "identity", .inputs = kProbabilities},
                 [](const Point& p) -> double { return p.x < 0 || p.x > 1 ? kNone : 1 / (p.x * (1 - p.x)); })
        .domain = {0, 1};
    UnaryOp& logit = add_gradient(ops, {"logiteps_bw", "logit"}, [](const Point& p) -> double {
        return p.x < p.scalars[0] || p.x > p.rounded(1 - p.scalars[0]) ? 0 : 1 / (p.x * (1 - p.x));
    });
    logit.scalars = {{.name = "eps", .default_value = 0.0625, .allowed = {0, 0.5}}};
    logit.other_scalars = {{0.25}};
    logit.hard_scalars = {{0}};
    UnaryOp& pow =
        add_gradient(ops, {"pow_bw", "pow", kProduct, true, "input_grad", kAboveZero}, [](const Point& p) -> double {
            return p.scalars[0] == 0 ? 0 : p.scalars[0] * std::pow(p.x, p.scalars[0] - 1);
        });
    pow.scalars = {{.name = "exponent", .default_value = 3, .positional = true, .allowed = {0, kLargestFloat}}};
    pow.hard_scalars = {{0}, {0.5}};
    add_gradient(ops, {.name = "rpow_bw", .takes_blocks = true},
                 [](const Point& p) { return std::pow(p.scalars[0], p.x) * std::log(p.scalars[0]); })
        .scalars[0]
        .positional = true;
    add_gradient(ops, {"rdiv_bw"},
                 [](const Point& p) -> double { return std::isnan(p.scalars[1]) ? -p.scalars[0] / (p.x * p.x) : 0; })
        .scalars[0]
        .positional = true;
    add_gradient(ops, {"reciprocal_bw"}, [](const Point& p) { return -1 / (p.x * p.x); });
    add_gradient(ops, {"rsqrt_bw", "rsqrt", kProduct, true, "input_grad"},
                 [](const Point& p) { return -0.5 * std::pow(1 / std::sqrt(p.x), 3); });
    add_gradient(ops, {"sqrt_bw", "sqrt", kProduct, true, "input_grad", kAboveZero},
                 [](const Point& p) { return 0.5 / std::sqrt(p.x); });
    add_gradient(ops, {.name = "square_bw", .takes_blocks = true}, [](const Point& p) { return 2 * p.x; });
}

void add_trigonometric_gradients(Family& ops) {
    add_gradient(ops, {.name = "acos_bw", .inputs = kInsideOne}, [](const Point& p) { return -asin_slope(p); });
    add_gradient(ops, {.name = "acosh_bw", .inputs = Interval{1.25, 8}},
                 [](const Point& p) { return 1 / std::sqrt(p.rounded(p.x * p.x) - 1); });
    add_gradient(ops, {.name = "asin_bw", .inputs = kInsideOne}, asin_slope);
    add_gradient(ops, {.name = "asinh_bw", .takes_blocks = true},
                 [](const Point& p) { return 1 / std::sqrt(p.rounded(p.x * p.x) + 1); });
    add_gradient(ops, {.name = "atan_bw", .takes_blocks = true}, [](const Point& p) { return 1 / (p.x * p.x + 1); });
    add_gradient(ops, {"atanh_bw"}, [](const Point& p) { return 1 / (1 - p.rounded(p.x * p.x)); });
    add_gradient(ops, {"cos_bw", "cos", Slope::kCancels, true}, [](const Point& p) { return -std::sin(p.x); });
    add_gradient(ops, {"cosh_bw"}, [](const Point& p) { return std::sinh(p.x); });
    add_gradient(ops, {"sin_bw", "sin", Slope::kCancels, true}, [](const Point& p) { return std::cos(p.x); });
    add_gradient(ops, {"sinh_bw"}, [](const Point& p) { return std::cosh(p.x); });
    add_gradient(ops, {.name = "tan_bw", .takes_blocks = true},
                 [](const Point& p) { return 1 + std::tan(p.x) * std::tan(p.x); });
}

void add_special_gradients(Family& ops) {
    add_gradient(ops, {.name = "digamma_bw", .takes_blocks = true, .inputs = kAboveZero},
                 [](const Point& p) { return reference::polygamma(1, p.x); });
    add_gradient(ops, {"erf_bw"}, erf_slope);
    add_gradient(ops, {"erfc_bw"}, [](const Point& p) { return -erf_slope(p); });
    add_gradient(ops, {"erfinv_bw"}, [](const Point& p) {
        return 1 / erf_slope({p.rounded(reference::erfinv(p.x)), p.scalars, p.dtype});
    });
    add_gradient(ops, {"i0_bw", "i1", Slope::kProduct, true},
                 [](const Point& p) { return reference::bessel_i(1, p.x); });
    add_gradient(ops, {"lgamma_bw", "digamma", Slope::kCancels},
                 [](const Point& p) { return reference::digamma(p.x); });
    add_gradient(ops, {.name = "multigammaln_bw", .slope = Slope::kCancels, .inputs = Interval{3, 12}},
                 multigammaln_slope);
    UnaryOp& polygamma = add_gradient(ops, {"polygamma_bw"}, [](const Point& p) {
        return reference::polygamma(static_cast<int>(p.scalars[0]) + 1, p.x);
    });
    polygamma.scalars = {{.name = "n", .default_value = 1, .positional = true, .integer = true, .allowed = {1, 9}}};
    polygamma.hard_scalars = {{9}};
}

}  // namespace

void add_smooth_gradients(Family& ops) {
    add_activation_gradients(ops);
    add_power_gradients(ops);
    add_trigonometric_gradients(ops);
    add_special_gradients(ops);
}

}  // namespace sweep
