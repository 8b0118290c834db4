// Signs, products, quotients and roots.
#include "kernels/ops/family.h"

namespace sweep {
namespace {

// A block float rounds what is far below its block's largest value to 0, which has no reciprocal.
constexpr Interval kAwayFromZero{1, 8};

}  // namespace

void add_arithmetic(Family& ops) {
    ops.push_back({
        .name = "abs",
        .aliases = {"aten.abs", "aten.absolute"},
        .knees = knees_at<0>,
        .tolerance_reason = kRepresentableReason,
        .reference = [](double x, const Scalars&) { return std::abs(x); },
    });
    ops.push_back({
        .name = "cbrt",
        .implementation = Implementation::kComposite,
        .cost = 6,
        .knees = knees_at<0>,
        .tolerance = kApproximation,
        .tolerance_reason = kApproximationReason,
        .reference = [](double x, const Scalars&) { return std::cbrt(x); },
    });
    ops.push_back({
        .name = "deg2rad",
        .aliases = {"aten.deg2rad"},
        .implementation = Implementation::kComposite,
        .inputs = {-360, 360},
        .tolerance = kOneOperation,
        .tolerance_reason = kOneOperationReason,
        .reference = [](double x, const Scalars&) { return x * std::numbers::pi / 180; },
    });
    ops.push_back({
        .name = "neg",
        .aliases = {"aten.neg", "aten.negative"},
        .tolerance_reason = kRepresentableReason,
        .reference = [](double x, const Scalars&) { return -x; },
    });
    ops.push_back({
        .name = "rad2deg",
        .aliases = {"aten.rad2deg"},
        .implementation = Implementation::kComposite,
        .inputs = {-7, 7},
        .tolerance = kOneOperation,
        .tolerance_reason = kOneOperationReason,
        .reference = [](double x, const Scalars&) { return x * 180 / std::numbers::pi; },
    });
    ops.push_back({
        .name = "rdiv",
        .scalars = {{.name = "value", .default_value = 2, .nonzero = true}, rounding_mode()},
        .other_scalars = {{0.75, kNone}},
        .hard_scalars = {{-kHairAboveOne, kNone}, {1e30, kNone}, {-7, 0}, {7, 1}},
        .implementation = Implementation::kComposite,
        .cost = 8,
        .inputs = kAwayFromZero,
        .tolerance = kApproximation,
        .tolerance_reason = kApproximationReason,
        .reference = [](double x, const Scalars& s) { return round_quotient(as_float32(s[0]) / x, s[1]); },
        .rounded_reference = [](double x, const Scalars& s,
                                DType dtype) { return round_quotient(round_to(dtype, s[0] / x), s[1]); },
    });
    ops.push_back({
        .name = "reciprocal",
        .aliases = {"aten.reciprocal"},
        .inputs = kAwayFromZero,
        .tolerance = kOneOperation,
        .tolerance_reason = kOneOperationReason,
        .reference = [](double x, const Scalars&) { return 1 / x; },
    });
    ops.push_back(with_fast_mode<kLinearPower>({
        .name = "rsqrt",
        .aliases = {"aten.rsqrt"},
        .domain = {0, kInfinity},
        .inputs = kAwayFromZero,
        .knees = [](const Scalars&) { return std::vector{kSmallestNormal}; },  // Below it, inputs may be flushed.
        .tolerance = kApproximation,
        .tolerance_reason = kApproximationReason,
        .reference = [](double x, const Scalars&) { return 1 / std::sqrt(x); },
    }));
    ops.push_back(with_fast_mode<kLinearPower>({
        .name = "sqrt",
        .aliases = {"aten.sqrt"},
        .domain = {0, kInfinity},
        .inputs = {0, 100},
        .knees = knees_at<0>,
        .tolerance = kOneOperation,
        .tolerance_reason = kOneOperationReason,
        .reference = [](double x, const Scalars&) { return std::sqrt(x); },
    }));
    ops.push_back({
        .name = "square",
        .aliases = {"aten.square"},
        .added_dtypes = {DType::kInt32, DType::kUint16, DType::kUint32},
        .tolerance = kOneOperation,
        .tolerance_reason = kOneOperationReason,
        .reference = [](double x, const Scalars&) { return x * x; },
        .int_reference = [](std::int64_t x, const Scalars&) { return wrapped_product(x, x); },
    });
}

}  // namespace sweep
