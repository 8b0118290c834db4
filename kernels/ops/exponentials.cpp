// Exponentials and logarithms.
#include "kernels/ops/family.h"

namespace sweep {
namespace {

constexpr Interval kLogarithmInputs{0.125, 8};

double logit_reference(double x, const Scalars& s) {
    // Working from the nearer end keeps an eps that 1 - eps would lose. kNone bounds nothing.
    const double p = std::max(std::min(x, 1 - x), as_float32(s[0])) + 0.0;
    return std::copysign(std::log1p((1 - 2 * p) / p), x - 0.5);
}

// PyTorch holds the upper bound, 1 - eps, in the tensor's dtype, where it may be 1.
double logit_with_rounded_bound(double x, const Scalars& s, DType dtype) {
    return logit_reference(std::min(std::max(x, s[0]), round_to(dtype, 1 - s[0])), {kNone});
}

}  // namespace

void add_exponentials(Family& ops) {
    ops.push_back(with_fast_mode<kLinearPower>({
        .name = "exp",
        .aliases = {"aten.exp"},
        .inputs = {-10, 10},
        .knees = knees_at<0>,
        .tolerance = kApproximation,
        .tolerance_reason = kApproximationReason,
        .reference = [](double x, const Scalars&) { return std::exp(x); },
    }));
    ops.push_back({
        .name = "exp2",
        .aliases = {"aten.exp2", "aten.special_exp2"},
        .inputs = {-10, 10},
        .knees = knees_at<0>,
        .tolerance = kApproximation,
        .tolerance_reason = kApproximationReason,
        .reference = [](double x, const Scalars&) { return std::exp2(x); },
    });
    ops.push_back({
        .name = "expm1",
        .aliases = {"aten.expm1", "aten.special_expm1"},
        .inputs = {-10, 10},
        .knees = knees_at<0>,
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .reference = [](double x, const Scalars&) { return std::expm1(x); },
    });
    ops.push_back(with_fast_mode<kLinearLogarithm>({
        .name = "log",
        .aliases = {"aten.log"},
        .domain = kPositive,
        .inputs = kLogarithmInputs,
        .knees = knees_at<1>,
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .reference = [](double x, const Scalars&) { return std::log(x); },
    }));
    ops.push_back(with_fast_mode<kLinearLogarithm>({
        .name = "log10",
        .aliases = {"aten.log10"},
        .domain = kPositive,
        .inputs = kLogarithmInputs,
        .knees = knees_at<1>,
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .reference = [](double x, const Scalars&) { return std::log10(x); },
    }));
    ops.push_back(with_fast_mode<kLinearLogarithm>({
        .name = "log1p",
        .aliases = {"aten.log1p", "aten.special_log1p"},
        .domain = {-1, kInfinity},
        .inputs = {-0.75, 7},
        .knees = knees_at<0>,
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .reference = [](double x, const Scalars&) { return std::log1p(x); },
    }));
    ops.push_back(with_fast_mode<kLinearLogarithm>({
        .name = "log2",
        .aliases = {"aten.log2"},
        .domain = kPositive,
        .inputs = kLogarithmInputs,
        .knees = knees_at<1>,
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .reference = [](double x, const Scalars&) { return std::log2(x); },
    }));
    ops.push_back({
        .name = "logit",
        .aliases = {"aten.logit", "aten.special_logit"},
        .scalars = {{.name = "eps", .default_value = 0.001, .optional = true, .allowed = {0, 0.5}}},
        .other_scalars = {{0.2}},
        .hard_scalars = {{0}, {1e-6}, {0.5}},
        .implementation = Implementation::kComposite,
        .cost = 30,
        .inputs = {-0.25, 1.25},
        .knees =
            [](const Scalars& s) {
                return std::isnan(s[0]) ? std::vector{0.5} : std::vector{s[0], 0.5, 1 - s[0]};
            },
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .wider_limit = near_root_limit,
        .wider_limit_reason = kNearRootReason,
        .reference = logit_reference,
        .rounded_reference = logit_with_rounded_bound,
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
        .hard_scalars = {{1}, {1 + 0x1p-23}, {kHairAboveOne}, {1 - 0x1p-20}, {1000}},
        .implementation = Implementation::kComposite,
        .cost = 2,
        .inputs = {-8, 8},
        .knees = knees_at<0>,
        .tolerance = kApproximation,
        .tolerance_reason = kApproximationReason,
        .reference = [](double x, const Scalars& s) { return std::pow(as_float32(s[0]), x); },
    });
}

}  // namespace sweep
