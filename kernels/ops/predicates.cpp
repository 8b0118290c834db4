// Ops that answer a question about each element.
#include <functional>
#include "kernels/ops/family.h"

namespace sweep {
namespace {

constexpr std::string_view kAnswerReason = "Exact: the result is 0 or 1.";

// For an op that tells kinds of number apart.
template <auto kHolds>
UnaryOp classification(std::string_view name, std::string_view alias) {
    return {
        .name = name,
        .aliases = {alias},
        .non_finite_inputs = true,
        .tolerance_reason = kAnswerReason,
        .reference = [](double x, const Scalars&) { return kHolds(x) ? 1.0 : 0.0; },
    };
}

template <typename Compare>
UnaryOp against_zero(std::string_view name, const std::vector<DType>& added_dtypes = {}) {
    return {
        .name = name,
        .dtypes = floats_and({DType::kInt32}),
        .added_dtypes = added_dtypes,
        .knees = knees_at<0>,
        .tolerance_reason = kAnswerReason,
        .reference = [](double x, const Scalars&) { return Compare{}(x, 0.0) ? 1.0 : 0.0; },
    };
}

template <typename Compare>
UnaryOp against_scalar(std::string_view name, const std::vector<std::string_view>& aliases) {
    return {
        .name = name,
        .aliases = aliases,
        .scalars = {{.name = "scalar", .default_value = 2, .aten_name = "other", .positional = true}},
        .other_scalars = {{0.5}},
        .hard_scalars = {{0}, {-3}, {kHairAboveOne}, {kLargeInteger}, {kBeyondInt32}},
        .dtypes = floats_and({DType::kInt32, DType::kUint16, DType::kUint32}),
        .added_dtypes = {DType::kUint8},
        .is_binary = in_every_dtype,
        .inputs = {-10, 10},
        .knees = knee_at_scalar,
        .tolerance_reason = kAnswerReason,
        .integer_result = [](DType dtype, const Scalars&) { return dtype == DType::kUint8 ? DType::kUint16 : dtype; },
        .reference = [](double x, const Scalars& s) { return Compare{}(x, s[0]) ? 1.0 : 0.0; },
    };
}

}  // namespace

void add_predicates(Family& ops) {
    ops.push_back(classification<[](double x) { return std::isfinite(x); }>("isfinite", "aten.isfinite"));
    ops.push_back(classification<[](double x) { return std::isinf(x); }>("isinf", "aten.isinf"));
    ops.push_back(classification<[](double x) { return std::isnan(x); }>("isnan", "aten.isnan"));
    ops.push_back(classification<[](double x) { return x == -kInfinity; }>("isneginf", "aten.isneginf"));
    ops.push_back(classification<[](double x) { return x == kInfinity; }>("isposinf", "aten.isposinf"));

    const std::vector wide_unsigned{DType::kUint16, DType::kUint32};
    ops.push_back(against_zero<std::equal_to<>>("eqz", wide_unsigned));
    ops.push_back(against_zero<std::equal_to<>>("logical_not", wide_unsigned));
    ops.back().aliases = {"aten.logical_not"};
    ops.push_back(against_zero<std::not_equal_to<>>("nez", wide_unsigned));
    ops.push_back(against_zero<std::greater_equal<>>("gez"));
    ops.push_back(against_zero<std::greater<>>("gtz"));
    ops.push_back(against_zero<std::less_equal<>>("lez"));
    ops.push_back(against_zero<std::less<>>("ltz"));

    ops.push_back(against_scalar<std::equal_to<>>("eq", {"aten.eq.Scalar", "aten.eq"}));
    ops.push_back(against_scalar<std::not_equal_to<>>("ne", {"aten.ne.Scalar", "aten.ne"}));
    ops.push_back(against_scalar<std::greater_equal<>>("ge", {"aten.ge.Scalar", "aten.ge"}));
    ops.push_back(against_scalar<std::greater<>>("gt", {"aten.gt.Scalar", "aten.gt"}));
    ops.push_back(against_scalar<std::less_equal<>>("le", {"aten.le.Scalar", "aten.le"}));
    ops.push_back(against_scalar<std::less<>>("lt", {"aten.lt.Scalar", "aten.lt"}));

    ops.push_back({
        .name = "heaviside",
        .aliases = {"aten.heaviside"},
        .scalars = {{.name = "value", .default_value = 0.5, .aten_name = "values"}},
        .other_scalars = {{-2.25}},
        .hard_scalars = {{0}, {kHairAboveOne}, {1e30}},
        .knees = knees_at<0>,
        .tolerance_reason = kSelectsReason,
        .reference = [](double x, const Scalars& s) { return x == 0 ? as_float32(s[0]) : static_cast<double>(x > 0); },
    });
    ops.push_back({
        .name = "sign",
        .aliases = {"aten.sign", "aten.sgn"},
        .knees = knees_at<0>,
        .tolerance_reason = kSelectsReason,
        .reference = [](double x, const Scalars&) { return std::abs(x) > 0 ? std::copysign(1.0, x) : 0.0; },
    });
    ops.push_back({
        .name = "signbit",
        .aliases = {"aten.signbit"},
        .added_dtypes = {DType::kInt32},
        .knees = knees_at<0>,
        .tolerance_reason = kAnswerReason,
        .reference = [](double x, const Scalars&) { return std::signbit(x) ? 1.0 : 0.0; },
    });
}

}  // namespace sweep
