// Ops that round.
#include "kernels/ops/family.h"

namespace sweep {
namespace {

// `to_units` brings the last digit that is kept to the units' place, given 10 to the size of `decimals`.
template <typename Scaling>
double round_decimals(double x, double decimals, const Scaling& to_units) {
    // Beyond this, no float32 has a digit.
    constexpr double kMostDecimals = 60;
    const double scale = std::pow(10.0, std::min(std::abs(decimals), kMostDecimals));
    const double scaled = to_units(scale);
    if (!(std::abs(scaled) < 0x1p53)) {
        return x;
    }
    return decimals < 0 ? std::nearbyint(scaled) * scale : std::nearbyint(scaled) / scale;
}

double round_reference(double x, const Scalars& s) {
    return round_decimals(x, s[0], [&](double scale) { return s[0] < 0 ? x / scale : x * scale; });
}

// Scaling in float32 can put an input that is near a tie on it. PyTorch divides by a power of ten where a kernel may
// multiply by its rounded inverse, so this is the answer of whichever of them parts from the reference.
double round_in_float32(double x, const Scalars& s, DType /*dtype*/) {
    const double as_pytorch =
        round_decimals(x, s[0], [&](double scale) { return as_float32(s[0] < 0 ? x / scale : x * scale); });
    if (s[0] >= 0 || as_pytorch != round_reference(x, s)) {
        return as_pytorch;
    }
    return round_decimals(x, s[0], [&](double scale) { return as_float32(x * as_float32(1 / scale)); });
}

std::optional<Tolerance> round_limit(const Scalars& s, DType dtype) {
    return s[0] != 0 && dtype == DType::kFloat32 ? std::optional(Tolerance{.ulp = 2}) : std::nullopt;
}

// Beyond this, few bfloat16 and block-float values have a fraction.
constexpr Interval kWithFractions{-16, 16};

}  // namespace

void add_rounding(Family& ops) {
    ops.push_back({
        .name = "ceil",
        .aliases = {"aten.ceil"},
        .inputs = kWithFractions,
        .knees = knees_at<-1, 0, 1>,
        .tolerance_reason = kRepresentableReason,
        .reference = [](double x, const Scalars&) { return std::ceil(x); },
    });
    ops.push_back({
        .name = "floor",
        .aliases = {"aten.floor"},
        .inputs = kWithFractions,
        .knees = knees_at<-1, 0, 1>,
        .tolerance_reason = kRepresentableReason,
        .reference = [](double x, const Scalars&) { return std::floor(x); },
    });
    ops.push_back({
        .name = "frac",
        .aliases = {"aten.frac"},
        .implementation = Implementation::kComposite,
        .cost = 15,
        .inputs = kWithFractions,
        .knees = knees_at<-1, 0, 1>,
        .tolerance_reason = kRepresentableReason,
        .reference = [](double x, const Scalars&) { return x - std::trunc(x); },
    });
    ops.push_back({
        .name = "round",
        .aliases = {"aten.round", "aten.round.decimals", "aten.special_round"},
        .scalars = {{.name = "decimals", .integer = true, .own_default = 0, .allowed = {-6, 7}}},
        .other_scalars = {{1}, {-1}},
        .hard_scalars = {{3}, {7}, {-6}},
        .inputs = kWithFractions,
        .knees =
            [](const Scalars& s) {
                const double unit = std::pow(10.0, -s[0]);
                return std::vector{-0.5 * unit, 0.5 * unit, 1.5 * unit};
            },
        .tolerance_reason = "Exact: the result is the decimal number, or a value of the format next to it.",
        .wider_limit = round_limit,
        .wider_limit_reason = "In float32, scaling by a power of ten and back rounds the power and each product.",
        .reference = round_reference,
        .rounded_reference = round_in_float32,
    });
    ops.push_back({
        .name = "trunc",
        .aliases = {"aten.trunc", "aten.fix"},
        .implementation = Implementation::kComposite,
        .cost = 14,
        .inputs = kWithFractions,
        .knees = knees_at<-1, 1>,
        .tolerance_reason = kRepresentableReason,
        .reference = [](double x, const Scalars&) { return std::trunc(x); },
    });
}

}  // namespace sweep
