// Signs, products, quotients and roots.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/ops/arithmetic.cpp"
#include <hwy/foreach_target.h>

#include "kernels/ops/sleef-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sweep::HWY_NAMESPACE {
namespace {

// A block float rounds what is far below its block's largest value to 0, which has no reciprocal.
constexpr Interval kAwayFromZero{1, 8};

void add_records(Family& ops) {
    ops.push_back({
        .name = "abs",
        .aliases = {"aten.abs", "aten.absolute"},
        .knees = knees_at<0>,
        .tolerance_reason = kRepresentableReason,
        .reference = [](double x, const Scalars&) { return std::abs(x); },
        .kernel = lanewise<[](Floats x) HWY_ATTR { return hn::Abs(x); }>,
    });
    ops.push_back({
        .name = "cbrt",
        .implementation = Implementation::kComposite,
        .cost = 6,
        .knees = knees_at<0>,
        .tolerance = kApproximation,
        .tolerance_reason = kApproximationReason,
        .reference = [](double x, const Scalars&) { return std::cbrt(x); },
        .kernel = lanewise<[](Floats x) HWY_ATTR { return hn::IfThenElse(hn::IsFinite(x), sleef::cbrt(x), x); }>,
    });
    ops.push_back({
        .name = "deg2rad",
        .aliases = {"aten.deg2rad"},
        .implementation = Implementation::kComposite,
        .tilizes = true,
        .inputs = {-360, 360},
        .tolerance = kOneOperation,
        .tolerance_reason = kOneOperationReason,
        .reference = [](double x, const Scalars&) { return x * std::numbers::pi / 180; },
        .kernel = lanewise<[](Floats x) HWY_ATTR { return x * splat(std::numbers::pi / 180); }>,
    });
    ops.push_back({
        .name = "neg",
        .aliases = {"aten.neg", "aten.negative"},
        .tolerance_reason = kRepresentableReason,
        .reference = [](double x, const Scalars&) { return -x; },
        .kernel = lanewise<[](Floats x) HWY_ATTR { return hn::Neg(x); }>,
    });
    ops.push_back({
        .name = "rad2deg",
        .aliases = {"aten.rad2deg"},
        .implementation = Implementation::kComposite,
        .tilizes = true,
        .inputs = {-7, 7},
        .tolerance = kOneOperation,
        .tolerance_reason = kOneOperationReason,
        .reference = [](double x, const Scalars&) { return x * 180 / std::numbers::pi; },
        .kernel = lanewise<[](Floats x) HWY_ATTR { return x * splat(180 / std::numbers::pi); }>,
    });
    ops.push_back({
        .name = "rdiv",
        .scalars = {{.name = "value", .default_value = 2, .allowed = {0, std::numeric_limits<float>::max()}}},
        .other_scalars = {{0.75}},
        .implementation = Implementation::kComposite,
        .cost = 8,
        .inputs = kAwayFromZero,
        .tolerance = kApproximation,
        .tolerance_reason = kApproximationReason,
        .reference = [](double x, const Scalars& s) { return as_float32(s[0]) / x; },
        .kernel = lanewise<[](Floats x, const Splats& s) HWY_ATTR { return s[0] / x; }>,
    });
    ops.push_back({
        .name = "reciprocal",
        .aliases = {"aten.reciprocal"},
        .inputs = kAwayFromZero,
        .tolerance = kOneOperation,
        .tolerance_reason = kOneOperationReason,
        .reference = [](double x, const Scalars&) { return 1 / x; },
        .kernel = lanewise<[](Floats x) HWY_ATTR { return splat(1) / x; }>,
    });
    ops.push_back({
        .name = "rsqrt",
        .aliases = {"aten.rsqrt"},
        .domain = kPositive,
        .inputs = kAwayFromZero,
        .tolerance = kApproximation,
        .tolerance_reason = kApproximationReason,
        .reference = [](double x, const Scalars&) { return 1 / std::sqrt(x); },
        .kernel = lanewise<[](Floats x) HWY_ATTR { return splat(1) / hn::Sqrt(x); }>,
    });
    ops.push_back({
        .name = "sqrt",
        .aliases = {"aten.sqrt"},
        .domain = {0, kInfinity},
        .inputs = {0, 100},
        .knees = knees_at<0>,
        .tolerance = kOneOperation,
        .tolerance_reason = kOneOperationReason,
        .reference = [](double x, const Scalars&) { return std::sqrt(x); },
        .kernel = lanewise<[](Floats x) HWY_ATTR { return hn::Sqrt(x); }>,
    });
    ops.push_back({
        .name = "square",
        .aliases = {"aten.square"},
        .dtypes = floats_and_int32(),
        .added_dtypes = {DType::kInt32},
        .tolerance = kOneOperation,
        .tolerance_reason = kOneOperationReason,
        .reference = [](double x, const Scalars&) { return x * x; },
        .int_reference = [](std::int32_t x) { return static_cast<std::int32_t>(std::int64_t{x} * x); },
        .kernel = lanewise<[](Floats x) HWY_ATTR { return x * x; }>,
        .int_kernel = int_lanewise<[](Ints x) HWY_ATTR { return hn::Mul(x, x); }>,
    });
}

}  // namespace
}  // namespace sweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sweep {

HWY_EXPORT(add_records);

void add_arithmetic(Family& ops) {
    HWY_DYNAMIC_DISPATCH(add_records)(ops);
}

}  // namespace sweep
#endif
