// Ops made of straight pieces: clamps, shrinks and the hard activations.
#include "kernels/ops/family.h"

namespace sweep {
namespace {

// std::max and std::min return their first argument when either is NaN, so NaN stays and kNone bounds nothing.
double clamped(double x, double low, double high) {
    return std::min(std::max(x, low), high);
}

double clamped_by_scalars(double x, const Scalars& s) {
    return clamped(x, s[0], s[1]);
}

std::vector<double> knees_at_bounds(const Scalars& s) {
    std::vector<double> knees{s[0], s[1]};
    std::erase_if(knees, [](double bound) { return std::isnan(bound); });
    return knees;
}

std::vector<double> knees_either_side(const Scalars& s) {
    return {-s[0], s[0]};
}

UnaryOp clamp_named(std::string_view name, std::vector<std::string_view> aliases) {
    return {
        .name = name,
        .aliases = std::move(aliases),
        .scalars = {{.name = "min", .default_value = -2, .optional = true},
                    {.name = "max", .default_value = 3, .optional = true}},
        .other_scalars = {{0.5, kNone}, {kNone, -1.5}},
        .hard_scalars = {{0, 0}, {3, -2}, {-kHairAboveOne, kHairAboveOne}, {-kLargeInteger, kLargeInteger}},
        // With both bounds it is two one-kernel ops, but with one it compares and masks.
        .cost = 6,
        .inputs = {-10, 10},
        .knees = knees_at_bounds,
        .tolerance_reason = kSelectsReason,
        .promotes = true,
        .reference = clamped_by_scalars,
        .has_own_rules = true,
    };
}

}  // namespace

void add_piecewise(Family& ops) {
    ops.push_back(clamp_named("clamp", {"aten.clamp", "aten.clamp_min", "aten.clamp_max"}));
    ops.back().added_dtypes = {DType::kInt32};
    ops.push_back(clamp_named("clip", {"aten.clip"}));
    ops.push_back({
        .name = "hardshrink",
        .aliases = {"aten.hardshrink"},
        .scalars = {{.name = "lambd", .default_value = 0.5, .own_default = 0.5}},
        .other_scalars = {{2.5}},
        .hard_scalars = {{0}, {-1}, {kHairAboveOne}, {1e30}},
        .implementation = Implementation::kComposite,
        .cost = 7,
        .inputs = {-10, 10},
        .knees = knees_either_side,
        .tolerance_reason = kSelectsReason,
        .reference = [](double x, const Scalars& s) { return std::abs(x) <= as_float32(s[0]) ? 0.0 : x; },
    });
    ops.push_back({
        .name = "hardsigmoid",
        .aliases = {"aten.hardsigmoid"},
        .implementation = Implementation::kComposite,
        .cost = 3,
        .inputs = {-6, 6},
        .knees = knees_at<-3, 3>,
        .tolerance = {.ulp = 1, .absolute = 0.004},
        .tolerance_reason = "1/6 and then x/6 are cut to bfloat16 before 0.5 is added, which costs up to 0.002 each.",
        .reference = [](double x, const Scalars&) { return clamped(x + 3, 0, 6) / 6; },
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
    });
    ops.push_back({
        .name = "hardtanh",
        .aliases = {"aten.hardtanh"},
        .scalars = {{.name = "min_val", .default_value = -1, .own_default = -1},
                    {.name = "max_val", .default_value = 1, .own_default = 1}},
        .other_scalars = {{0, 6}, {-2.5, 0.75}},
        .hard_scalars = {{-1e30, kHairAboveOne}, {-3, -3}},
        // Two launches of the one-kernel kind, whose rules it follows.
        .cost = 2,
        .inputs = {-10, 10},
        .knees = knees_at_bounds,
        .tolerance_reason = kSelectsReason,
        .reference = clamped_by_scalars,
    });
    ops.push_back({
        .name = "leaky_relu",
        .aliases = {"aten.leaky_relu"},
        .scalars = {{.name = "negative_slope", .default_value = 0.01}},
        .other_scalars = {{0.25}},
        .hard_scalars = {{0}, {-kHairAboveOne}, {1000}},
        .added_dtypes = {DType::kUint8, DType::kUint16, DType::kUint32},
        .knees = knees_at<0>,
        .tolerance = kOneOperation,
        .tolerance_reason = kOneOperationReason,
        .reference = [](double x, const Scalars& s) { return x > 0 ? x : x * as_float32(s[0]); },
    });
    ops.push_back({
        .name = "relu",
        .aliases = {"aten.relu"},
        .added_dtypes = every_integer(),
        .knees = knees_at<0>,
        .tolerance_reason = kSelectsReason,
        .reference = [](double x, const Scalars&) { return std::max(x, 0.0); },
    });
    ops.push_back({
        .name = "relu6",
        .aliases = {"aten.relu6"},
        .added_dtypes = every_integer(),
        .inputs = {-10, 10},
        .knees = knees_at<0, 6>,
        .tolerance_reason = kSelectsReason,
        .reference = [](double x, const Scalars&) { return clamped(x, 0, 6); },
    });
    ops.push_back({
        .name = "relu_max",
        .scalars = {{.name = "upper_limit", .default_value = 3}},
        .other_scalars = {{0.75}},
        .hard_scalars = {{0}, {-2}, {kHairAboveOne}, {kLargeInteger}, {kBeyondInt32}},
        .added_dtypes = every_integer(),
        .inputs = {-10, 10},
        .knees =
            [](const Scalars& s) {
                return std::vector{0.0, s[0]};
            },
        .tolerance_reason = kSelectsReason,
        .reference = [](double x, const Scalars& s) { return std::max(std::min(x, s[0]), 0.0); },
    });
    ops.push_back({
        .name = "relu_min",
        .scalars = {{.name = "lower_limit", .default_value = 3}},
        .other_scalars = {{0.75}, {-1.5}},
        .hard_scalars = {{0}, {kHairAboveOne}, {kLargeInteger}, {kBeyondInt32}},
        .added_dtypes = every_integer(),
        .inputs = {-10, 10},
        .knees = knee_at_scalar,
        .tolerance_reason = kSelectsReason,
        .reference = [](double x, const Scalars& s) { return std::max(x, s[0]); },
    });
    ops.push_back({
        .name = "softshrink",
        .aliases = {"aten.softshrink"},
        .scalars = {{.name = "lambd", .default_value = 0.5, .own_default = 0.5, .allowed = {0, kLargestFloat}}},
        .other_scalars = {{1}},
        .hard_scalars = {{0}, {kHairAboveOne}, {1e30}},
        .implementation = Implementation::kComposite,
        .cost = 7,
        .inputs = {-10, 10},
        .knees = knees_either_side,
        .tolerance = {.ulp = 1},
        .tolerance_reason = "One subtraction, whose result is cut to the format.",
        .reference = [](double x,
                        const Scalars& s) { return std::copysign(std::max(std::abs(x) - as_float32(s[0]), 0.0), x); },
    });
    ops.push_back({
        .name = "threshold",
        .aliases = {"aten.threshold"},
        .scalars = {{.name = "threshold", .default_value = 1}, {.name = "value", .default_value = -2}},
        .other_scalars = {{-2.5, 7}},
        .hard_scalars = {{0, 0}, {kHairAboveOne, -1e30}},
        .implementation = Implementation::kComposite,
        .cost = 7,
        .inputs = {-10, 10},
        .knees = knee_at_scalar,
        .tolerance_reason = kSelectsReason,
        .reference = [](double x, const Scalars& s) { return x <= as_float32(s[0]) ? as_float32(s[1]) : x; },
    });
    ops.push_back({
        .name = "hardmish",
        .inputs = {-4, 4},
        .knees = knees_at<-2, 0>,
        .tolerance = {.ulp = 1, .absolute = 2 * kStep},
        .tolerance_reason = "A step of the gate, which is up to 1, times an x of up to 2, and a step for the product.",
        .reference = [](double x, const Scalars&) { return x * clamped(x + 2, 0, 2) / 2; },
    });
}

}  // namespace sweep
