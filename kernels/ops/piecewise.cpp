// Ops made of straight pieces: clamps, shrinks and the hard activations.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/ops/piecewise.cpp"
#include <hwy/foreach_target.h>

#include "kernels/ops/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sweep::HWY_NAMESPACE {
namespace {

// std::max and std::min return their first argument when either is NaN, so NaN stays and kNone bounds nothing.
double clamped(double x, double low, double high) {
    return std::min(std::max(x, low), high);
}

double clamped_by_scalars(double x, const Scalars& s) {
    return clamped(x, as_float32(s[0]), as_float32(s[1]));
}

HWY_INLINE Floats between_scalars(Floats x, const Splats& s) {
    return between(x, s[0], s[1]);
}

HWY_INLINE Floats hard_gate(Floats x) {
    return between(x * splat(1.0 / 6) + splat(0.5), splat(0), splat(1));
}

std::vector<double> knees_at_bounds(const Scalars& s) {
    std::vector<double> knees{s[0], s[1]};
    std::erase_if(knees, [](double bound) { return std::isnan(bound); });
    return knees;
}

std::vector<double> knees_either_side(const Scalars& s) {
    return {-s[0], s[0]};
}

std::vector<double> knee_at_scalar(const Scalars& s) {
    return {s[0]};
}

constexpr ScalarSpec kLambda{.name = "lambd", .default_value = 0.5, .allowed = {0, std::numeric_limits<float>::max()}};

// A bound is cut toward zero, and kNone bounds nothing.
void ints_between(const KernelArgs<std::int32_t>& args, double low, double high) {
    using Limits = std::numeric_limits<std::int32_t>;
    const auto bound = [](double value, std::int32_t otherwise) HWY_ATTR {
        const double held = std::clamp<double>(static_cast<float>(value), Limits::min(), Limits::max());
        return hn::Set(IntTag{}, std::isnan(value) ? otherwise : static_cast<std::int32_t>(held));
    };
    const Ints least = bound(low, Limits::min());
    const Ints most = bound(high, Limits::max());
    for (std::size_t i = 0; i < args.count; i += hn::Lanes(IntTag{})) {
        hn::StoreU(hn::Min(hn::Max(hn::LoadU(IntTag{}, args.input + i), least), most), IntTag{}, args.output + i);
    }
}

UnaryOp clamp_named(std::string_view name, std::vector<std::string_view> aliases) {
    return {
        .name = name,
        .aliases = std::move(aliases),
        .scalars = {{.name = "min", .default_value = -2, .optional = true},
                    {.name = "max", .default_value = 3, .optional = true}},
        .other_scalars = {{0.5, kNone}, {kNone, -1.5}},
        // With both bounds it is two one-kernel ops, but with one it compares and masks.
        .cost = 6,
        .inputs = {-10, 10},
        .knees = knees_at_bounds,
        .tolerance_reason = kSelectsReason,
        .reference = clamped_by_scalars,
        .kernel = lanewise<between_scalars>,
    };
}

void add_records(Family& ops) {
    UnaryOp& clamp = ops.emplace_back(clamp_named("clamp", {"aten.clamp", "aten.clamp_min", "aten.clamp_max"}));
    clamp.dtypes = floats_and_int32();
    clamp.added_dtypes = {DType::kInt32};
    clamp.int_kernel = [](const KernelArgs<std::int32_t>& args) { ints_between(args, args.scalars[0], args.scalars[1]); };
    ops.push_back(clamp_named("clip", {"aten.clip"}));
    ops.push_back({
        .name = "hardshrink",
        .aliases = {"aten.hardshrink"},
        .scalars = {kLambda},
        .other_scalars = {{2.5}},
        .implementation = Implementation::kComposite,
        .cost = 7,
        .inputs = {-10, 10},
        .knees = knees_either_side,
        .tolerance_reason = kSelectsReason,
        .reference = [](double x, const Scalars& s) { return std::abs(x) <= as_float32(s[0]) ? 0.0 : x; },
        .kernel =
            lanewise<[](Floats x, const Splats& s) HWY_ATTR { return hn::IfThenZeroElse(hn::Abs(x) <= s[0], x); }>,
    });
    ops.push_back({
        .name = "hardsigmoid",
        .aliases = {"aten.hardsigmoid"},
        .implementation = Implementation::kComposite,
        .tilizes = true,
        .cost = 3,
        .inputs = {-6, 6},
        .knees = knees_at<-3, 3>,
        .tolerance = {.ulp = 1, .absolute = 0.004},
        .tolerance_reason = "1/6 and then x/6 are cut to bfloat16 before 0.5 is added, which costs up to 0.002 each.",
        .reference = [](double x, const Scalars&) { return clamped(x + 3, 0, 6) / 6; },
        .kernel = lanewise<hard_gate>,
    });
    ops.push_back({
        .name = "hardswish",
        .aliases = {"aten.hardswish"},
        .implementation = Implementation::kComposite,
        .cost = 4,
        // Wider inputs make a block float's steps so coarse that relu would pass.
        .inputs = {-6, 6},
        .knees = knees_at<-3, 3>,
        .tolerance = {.ulp = 1, .absolute = 0.01},
        .tolerance_reason = "The error of hardsigmoid times an x of up to 3, and a step for the product.",
        .reference = [](double x, const Scalars&) { return x * clamped(x + 3, 0, 6) / 6; },
        .kernel = lanewise<[](Floats x) HWY_ATTR { return x * hard_gate(x); }>,
    });
    ops.push_back({
        .name = "hardtanh",
        .aliases = {"aten.hardtanh"},
        .scalars = {{.name = "min_val", .default_value = -1}, {.name = "max_val", .default_value = 1}},
        .other_scalars = {{0, 6}, {-2.5, 0.75}},
        // Two launches of the one-kernel kind, whose rules it follows.
        .cost = 2,
        .inputs = {-10, 10},
        .knees = knees_at_bounds,
        .tolerance_reason = kSelectsReason,
        .reference = clamped_by_scalars,
        .kernel = lanewise<between_scalars>,
    });
    ops.push_back({
        .name = "leaky_relu",
        .aliases = {"aten.leaky_relu"},
        .scalars = {{.name = "negative_slope", .default_value = 0.01}},
        .other_scalars = {{0.25}},
        .knees = knees_at<0>,
        .tolerance = kOneOperation,
        .tolerance_reason = kOneOperationReason,
        .reference = [](double x, const Scalars& s) { return x > 0 ? x : x * as_float32(s[0]); },
        .kernel =
            lanewise<[](Floats x, const Splats& s) HWY_ATTR { return hn::IfThenElse(x > splat(0), x, x * s[0]); }>,
    });
    ops.push_back({
        .name = "relu",
        .aliases = {"aten.relu"},
        .dtypes = floats_and_int32(),
        .added_dtypes = {DType::kInt32},
        .knees = knees_at<0>,
        .tolerance_reason = kSelectsReason,
        .reference = [](double x, const Scalars&) { return std::max(x, 0.0); },
        .kernel = lanewise<[](Floats x) HWY_ATTR { return at_least(x, splat(0)); }>,
        .int_kernel = [](const KernelArgs<std::int32_t>& args) { ints_between(args, 0, kNone); },
    });
    ops.push_back({
        .name = "relu6",
        .aliases = {"aten.relu6"},
        .dtypes = floats_and_int32(),
        .added_dtypes = {DType::kInt32},
        .inputs = {-10, 10},
        .knees = knees_at<0, 6>,
        .tolerance_reason = kSelectsReason,
        .reference = [](double x, const Scalars&) { return clamped(x, 0, 6); },
        .kernel = lanewise<[](Floats x) HWY_ATTR { return between(x, splat(0), splat(6)); }>,
        .int_kernel = [](const KernelArgs<std::int32_t>& args) { ints_between(args, 0, 6); },
    });
    ops.push_back({
        .name = "relu_max",
        .scalars = {{.name = "upper_limit", .default_value = 3}},
        .other_scalars = {{0.75}},
        .dtypes = floats_and_int32(),
        .added_dtypes = {DType::kInt32},
        .inputs = {-10, 10},
        .knees =
            [](const Scalars& s) {
                return std::vector{0.0, s[0]};
            },
        .tolerance_reason = kSelectsReason,
        .reference = [](double x, const Scalars& s) { return std::max(std::min(x, as_float32(s[0])), 0.0); },
        .kernel = lanewise<[](Floats x, const Splats& s) HWY_ATTR { return at_least(at_most(x, s[0]), splat(0)); }>,
        .int_kernel = [](const KernelArgs<std::int32_t>& args) { ints_between(args, 0, std::max(args.scalars[0], 0.0)); },
    });
    ops.push_back({
        .name = "relu_min",
        .scalars = {{.name = "lower_limit", .default_value = 3}},
        .other_scalars = {{0.75}, {-1.5}},
        .dtypes = floats_and_int32(),
        .added_dtypes = {DType::kInt32},
        .inputs = {-10, 10},
        .knees = knee_at_scalar,
        .tolerance_reason = kSelectsReason,
        .reference = [](double x, const Scalars& s) { return std::max(x, as_float32(s[0])); },
        .kernel = lanewise<[](Floats x, const Splats& s) HWY_ATTR { return at_least(x, s[0]); }>,
        .int_kernel = [](const KernelArgs<std::int32_t>& args) { ints_between(args, args.scalars[0], kNone); },
    });
    ops.push_back({
        .name = "softshrink",
        .aliases = {"aten.softshrink"},
        .scalars = {kLambda},
        .other_scalars = {{1}},
        .implementation = Implementation::kComposite,
        .cost = 7,
        .inputs = {-10, 10},
        .knees = knees_either_side,
        .tolerance = {.ulp = 1},
        .tolerance_reason = "One subtraction, whose result is cut to the format.",
        .reference = [](double x,
                        const Scalars& s) { return std::copysign(std::max(std::abs(x) - as_float32(s[0]), 0.0), x); },
        .kernel = lanewise<[](Floats x, const Splats& s) HWY_ATTR { return x - between(x, hn::Neg(s[0]), s[0]); }>,
    });
    ops.push_back({
        .name = "threshold",
        .aliases = {"aten.threshold"},
        .scalars = {{.name = "threshold", .default_value = 1}, {.name = "value", .default_value = -2}},
        .other_scalars = {{-2.5, 7}},
        .implementation = Implementation::kComposite,
        .cost = 7,
        .inputs = {-10, 10},
        .knees = knee_at_scalar,
        .tolerance_reason = kSelectsReason,
        .reference = [](double x, const Scalars& s) { return x <= as_float32(s[0]) ? as_float32(s[1]) : x; },
        .kernel = lanewise<[](Floats x, const Splats& s) HWY_ATTR { return hn::IfThenElse(x <= s[0], s[1], x); }>,
    });
}

}  // namespace
}  // namespace sweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sweep {

HWY_EXPORT(add_records);

void add_piecewise(Family& ops) {
    HWY_DYNAMIC_DISPATCH(add_records)(ops);
}

}  // namespace sweep
#endif
