// TT-NN's binary ops, in the form that takes one tensor and a scalar. The comparisons are in predicates.cpp.
#include <functional>

#include "kernels/ops/family.h"

namespace sweep {
namespace {

ScalarSpec operand(double default_value, std::string_view other_name = "other") {
    return {.name = "scalar", .default_value = default_value, .aten_name = other_name, .positional = true};
}

std::int64_t whole(double scalar) {
    return static_cast<std::int64_t>(scalar);
}

template <auto kOperation>
UnaryOp sum_named(std::string_view name, const std::vector<std::string_view>& aliases) {
    return {
        .name = name,
        .aliases = aliases,
        .fixed_arguments = {{"alpha", "1"}},
        .scalars = {operand(3)},
        .other_scalars = {{1.25}},
        .hard_scalars = {{0}, {-3}, {kHairAboveOne}, {kLargeInteger}},
        .dtypes = floats_and({DType::kInt32, DType::kUint16, DType::kUint32}),
        .is_binary = in_every_dtype,
        .inputs = {-10, 10},
        .tolerance = kOneOperation,
        .tolerance_reason = kOneOperationReason,
        .promotes = true,
        .ignores_scalar_type = true,
        .reference = [](double x, const Scalars& s) { return kOperation(x, s[0]); },
        .int_reference = [](std::int64_t x, const Scalars& s) { return kOperation(x, whole(s[0])); },
        .differs_when_fused = true,
    };
}

using ScalarReference = double (*)(double, const Scalars&);

UnaryOp extreme_named(std::string_view name, std::string_view alias, ScalarReference reference) {
    return {
        .name = name,
        .aliases = {alias},
        .scalars = {operand(2)},
        .other_scalars = {{0.75}},
        .hard_scalars = {{0}, {-kHairAboveOne}, {-0x1p24}, {0x1p24 - 1}},
        .dtypes = floats_and({DType::kInt32, DType::kUint32}),
        .inputs = {-10, 10},
        .knees = knee_at_scalar,
        .tolerance_reason = kSelectsReason,
        .promotes = true,
        .ignores_scalar_type = true,
        .reference = reference,
        .has_own_rules = true,
    };
}

UnaryOp quotient_named(std::string_view name, const std::vector<std::string_view>& aliases, ScalarReference reference) {
    return {
        .name = name,
        .aliases = aliases,
        .scalars = {operand(3)},
        .other_scalars = {{2.5}},
        .hard_scalars = {{-7}, {kHairAboveOne}, {65537}},
        .is_binary = in_every_dtype,
        .inputs = {-20, 20},
        .knees =
            [](const Scalars& s) {
                return std::vector{-s[0], 0.0, s[0], 2 * s[0]};
            },
        .tolerance = kOneOperation,
        .tolerance_reason = kOneOperationReason,
        .promotes = true,
        .reference = reference,
    };
}

// With the divisor's sign, as in Python.
double remainder_reference(double x, const Scalars& s) {
    const double rest = std::fmod(x, s[0]);
    return rest != 0 && (rest < 0) != (s[0] < 0) ? rest + s[0] : rest;
}

void add_quotients(Family& ops) {
    UnaryOp op = quotient_named(
        "div",
        {"aten.div.Scalar", "aten.div", "aten.div.Tensor", "aten.div.Scalar_mode", "aten.div.Tensor_mode", "divide"},
        [](double x, const Scalars& s) { return round_quotient(x / s[0], s[1]); });
    op.scalars.push_back(rounding_mode());
    op.added_dtypes = {DType::kInt32};
    op.integer_result = [](DType dtype, const Scalars& s) { return std::isnan(s[1]) ? DType::kFloat32 : dtype; };
    op.other_scalars = {{2.5, kNone}};
    op.hard_scalars = {{0, kNone}, {-kHairAboveOne, kNone}, {-7, 0}, {7, 1}};
    op.rounded_reference = [](double x, const Scalars& s, DType dtype) {
        return round_quotient(round_to(dtype, x / s[0]), s[1]);
    };
    ops.push_back(op);

    op = quotient_named("div_no_nan", {}, [](double x, const Scalars& s) { return s[0] == 0 ? 0 : x / s[0]; });
    op.hard_scalars = {{0}, {-kHairAboveOne}, {1e30}};
    op.added_dtypes = {DType::kInt32};
    op.integer_result = [](DType, const Scalars&) { return DType::kFloat32; };
    op.has_own_rules = true;
    ops.push_back(op);

    op = quotient_named("floor_div", {"aten.floor_divide.Scalar", "aten.floor_divide"},
                        [](double x, const Scalars& s) { return std::floor(x / s[0]); });
    op.dtypes = floats_and({DType::kInt32});
    op.rounded_reference = [](double x, const Scalars& s, DType dtype) {
        return std::floor(round_to(dtype, x / s[0]));
    };
    op.has_own_rules = true;
    ops.push_back(op);

    op = quotient_named("fmod", {"aten.fmod.Scalar", "aten.fmod"},
                        [](double x, const Scalars& s) { return std::fmod(x, s[0]); });
    const auto in_int32 = [](DType dtype) { return dtype == DType::kInt32; };
    op.dtypes = floats_and({DType::kInt32});
    op.is_binary = in_int32;
    op.has_own_rules = true;
    ops.push_back(op);

    op = quotient_named("remainder", {"aten.remainder.Scalar", "aten.remainder"}, remainder_reference);
    op.dtypes = floats_and({DType::kInt32, DType::kUint32});
    op.is_binary = in_int32;
    ops.push_back(op);
}

template <auto kOperation>
UnaryOp bitwise_named(std::string_view name, const std::vector<std::string_view>& aliases) {
    UnaryOp op{
        .name = name,
        .aliases = aliases,
        .scalars = {operand(0x5A3C)},
        .other_scalars = {{0xFF}},
        .hard_scalars = {{0}, {-2}, {0x7F00FF01}},
        .dtypes = {DType::kInt32, DType::kUint16, DType::kUint32},
        .inputs = {std::numeric_limits<std::int32_t>::min(), std::numeric_limits<std::int32_t>::max()},
        .tolerance_reason = kRepresentableReason,
        .reference =
            [](double x, const Scalars& s) {
                return std::abs(x) <= 0x1p32 ? static_cast<double>(kOperation(whole(x), whole(s[0]))) : kNone;
            },
        .int_reference = [](std::int64_t x, const Scalars& s) { return kOperation(x, whole(s[0])); },
    };
    op.scalars[0].integer = true;
    return op;
}

// A count past 31 is not allowed, and here it must only be harmless.
template <bool kLeft>
std::int64_t shifted(std::int64_t x, std::int64_t count) {
    count = std::clamp<std::int64_t>(count, 0, 32);
    return kLeft ? x << count : x >> count;
}

template <bool kLeft>
UnaryOp shift_named(std::string_view name, const std::vector<std::string_view>& aliases) {
    UnaryOp op = bitwise_named<shifted<kLeft>>(name, aliases);
    op.scalars[0].default_value = 3;
    op.scalars[0].allowed = {0, 31};
    op.other_scalars = {{9}};
    op.hard_scalars = {{0}, {16}, {31}};
    return op;
}

std::int64_t wrapped_power(std::int64_t base, const Scalars& s) {
    std::int64_t result = 1;
    for (std::int64_t exponent = whole(s[0]); exponent > 0; exponent /= 2) {
        result = exponent % 2 == 1 ? wrapped_product(result, base) : result;
        base = wrapped_product(base, base);
    }
    return result;
}

}  // namespace

void add_with_scalar(Family& ops) {
    ops.push_back(sum_named<std::plus<>{}>("add", {"aten.add.Scalar", "aten.add", "aten.add.Tensor"}));
    ops.push_back(sum_named<std::minus<>{}>("subtract", {"aten.sub.Scalar", "aten.sub", "aten.sub.Tensor", "sub"}));
    ops.push_back(sum_named<[](auto x, auto scalar) { return scalar - x; }>("rsub", {"aten.rsub.Scalar", "aten.rsub"}));
    ops.back().has_own_rules = true;
    ops.push_back(
        extreme_named("maximum", "aten.maximum", [](double x, const Scalars& s) { return std::max(x, s[0]); }));
    ops.back().scalars[0].allowed = {-0x1p24, 0x1p24};
    ops.push_back(
        extreme_named("minimum", "aten.minimum", [](double x, const Scalars& s) { return std::min(x, s[0]); }));
    add_quotients(ops);
    ops.push_back(bitwise_named<std::bit_and<>{}>("bitwise_and", {"aten.bitwise_and.Scalar", "aten.bitwise_and"}));
    ops.push_back(bitwise_named<std::bit_or<>{}>("bitwise_or", {"aten.bitwise_or.Scalar", "aten.bitwise_or"}));
    ops.push_back(bitwise_named<std::bit_xor<>{}>("bitwise_xor", {"aten.bitwise_xor.Scalar", "aten.bitwise_xor"}));
    ops.push_back(
        shift_named<true>("bitwise_left_shift", {"aten.bitwise_left_shift.Tensor_Scalar", "aten.bitwise_left_shift"}));
    ops.push_back(shift_named<false>("bitwise_right_shift",
                                     {"aten.bitwise_right_shift.Tensor_Scalar", "aten.bitwise_right_shift"}));
    ops.push_back({
        .name = "multiply",
        .aliases = {"aten.mul.Scalar", "aten.mul", "aten.mul.Tensor", "mul"},
        .scalars = {operand(3)},
        .other_scalars = {{2.5}},
        .hard_scalars = {{0}, {-3}, {kHairAboveOne}, {kLargeInteger}},
        .dtypes = floats_and({DType::kInt32, DType::kUint16, DType::kUint32}),
        .is_binary = in_every_dtype,
        .tolerance = kOneOperation,
        .tolerance_reason = kOneOperationReason,
        .promotes = true,
        .reference = [](double x, const Scalars& s) { return x * s[0]; },
        .int_reference = [](std::int64_t x, const Scalars& s) { return wrapped_product(x, whole(s[0])); },
        .differs_when_fused = true,
    });
    ops.push_back({
        .name = "pow",
        .aliases = {"aten.pow.Tensor_Scalar"},
        .scalars = {operand(3, "exponent")},
        .other_scalars = {{2}},
        .hard_scalars = {{0}, {1}, {0.5}, {-0.5}, {-2}, {kHairAboveOne}, {17}},
        .dtypes = floats_and({DType::kInt32, DType::kUint16, DType::kUint32}),
        .inputs = {-8, 8},
        .knees = knees_at<-1, 0, 1>,
        .tolerance = kApproximation,
        .tolerance_reason = kApproximationReason,
        .promotes = true,
        .ignores_scalar_type = true,
        .reference = [](double x, const Scalars& s) { return std::pow(x, s[0]); },
        .int_reference = wrapped_power,
        .has_own_rules = true,
        .differs_when_fused = true,
    });
    ops.push_back({
        .name = "prelu",
        .aliases = {"aten.prelu", "aten._prelu_kernel"},
        .scalars = {operand(0.25, "weight")},
        .other_scalars = {{1.5}},
        .hard_scalars = {{0}, {-kHairAboveOne}, {1000}},
        .knees = knees_at<0>,
        .tolerance = kOneOperation,
        .tolerance_reason = kOneOperationReason,
        .reference = [](double x, const Scalars& s) { return x > 0 ? x : x * s[0]; },
        .has_own_rules = true,
    });
}

}  // namespace sweep
