// Ops that copy, mask or overwrite, with no arithmetic.
#include "kernels/ops/family.h"

namespace sweep {
namespace {

double unchanged(double x, const Scalars& /*scalars*/) {
    return x;
}

enum class Triangle : std::uint8_t { kLower, kUpper };

template <Triangle kKept>
ColumnSpan triangle_columns(std::int64_t row, std::int64_t width, const Scalars& s) {
    const std::int64_t edge = row + static_cast<std::int64_t>(s[0]);
    if constexpr (kKept == Triangle::kLower) {
        return {0, std::clamp<std::int64_t>(edge + 1, 0, width)};
    }
    return {std::clamp<std::int64_t>(edge, 0, width), width};
}

template <Triangle kKept>
UnaryOp triangle(std::string_view name, std::string_view alias) {
    return {
        .name = name,
        .aliases = {alias},
        .scalars = {{.name = "diagonal", .integer = true, .own_default = 0}},
        .other_scalars = {{5}, {-19}},
        .hard_scalars = {{-1}, {32}, {100000}},
        .implementation = Implementation::kComposite,
        .is_binary = in_every_dtype,
        .cost = 2,
        .tolerance_reason = kSelectsReason,
        .reference = unchanged,
        .kept_columns = triangle_columns<kKept>,
        .has_own_rules = true,
    };
}

}  // namespace

void add_structural(Family& ops) {
    ops.push_back({
        .name = "bitwise_not",
        .aliases = {"aten.bitwise_not"},
        .dtypes = {DType::kInt32},
        .inputs = {std::numeric_limits<std::int32_t>::min(), std::numeric_limits<std::int32_t>::max()},
        .tolerance_reason = kRepresentableReason,
        .reference = [](double x, const Scalars&) { return -1 - x; },
    });
    ops.push_back({
        .name = "fill",
        .aliases = {"aten.fill", "aten.fill.Scalar", "aten.fill.Tensor", "ttl.block.fill"},
        // Negative and fractional, so that int32 shows which way it is cut.
        .scalars = {{.name = "value", .default_value = -2.5, .ttnn_name = "fill_value"}},
        .other_scalars = {{3.7}},
        .hard_scalars = {{0}, {kHairAboveOne}, {65535}, {kBeyondInt32}},
        .dtypes = floats_and({DType::kInt32}),
        .added_dtypes = {DType::kUint16, DType::kUint32},
        .tolerance_reason = kSelectsReason,
        .reference = [](double, const Scalars& s) { return s[0]; },
        .int_reference = [](std::int64_t,
                            const Scalars& s) { return static_cast<std::int64_t>(std::fmod(s[0], 0x1p32)); },
    });
    ops.push_back({
        .name = "identity",
        .added_dtypes = {DType::kUint8, DType::kUint16, DType::kUint32},
        .tolerance_reason = kSelectsReason,
        .reference = unchanged,
    });
    ops.push_back(triangle<Triangle::kLower>("tril", "aten.tril"));
    ops.push_back(triangle<Triangle::kUpper>("triu", "aten.triu"));
    ops.push_back({
        .name = "typecast",
        .aliases = {"aten._to_copy", "aten.to.dtype"},
        .dtypes = floats_and({DType::kInt32, DType::kUint8, DType::kUint16, DType::kUint32}),
        .inputs = {0, 200},
        .tolerance_reason = "Exact: the result is the input, as the output's dtype holds it.",
        .reference = unchanged,
    });
    ops.back().conversion = Conversion::kValue;
    ops.push_back({
        .name = "bitcast",
        .aliases = {"aten.view.dtype"},
        .dtypes = {DType::kBfloat16, DType::kFloat32, DType::kInt32, DType::kUint16, DType::kUint32},
        .tolerance_reason = "Exact: the result has the input's bits.",
        .reference = unchanged,
    });
    ops.back().conversion = Conversion::kBits;
}

}  // namespace sweep
