// Ops that copy, mask or overwrite, with no arithmetic.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/ops/structural.cpp"
#include <hwy/foreach_target.h>

#include "kernels/ops/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sweep::HWY_NAMESPACE {
namespace {

double unchanged(double x, const Scalars& /*scalars*/) {
    return x;
}

void fill_ints(const KernelArgs<std::int32_t>& args) {
    using Limits = std::numeric_limits<std::int32_t>;
    const double value = std::clamp<double>(args.scalars[0], Limits::min(), Limits::max());
    std::fill_n(args.output, args.count, static_cast<std::int32_t>(value));
}

enum class Triangle : std::uint8_t { kLower, kUpper };

template <Triangle kKept>
void keep_triangle(const KernelArgs<float>& args) {
    const FloatTag tag;
    const Floats edge = splat(args.scalars[0]);
    for (std::size_t i = 0; i < args.count; i += hn::Lanes(tag)) {
        const Floats diagonal = hn::LoadU(tag, args.diagonals + i);
        const Mask kept = kKept == Triangle::kLower ? diagonal <= edge : diagonal >= edge;
        hn::StoreU(hn::IfThenElseZero(kept, hn::LoadU(tag, args.input + i)), tag, args.output + i);
    }
}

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
        // The kernel counts diagonals in float32, which is exact this far.
        .scalars = {{.name = "diagonal", .integer = true, .allowed = {1 - 0x1p24, 0x1p24 - 1}}},
        .other_scalars = {{5}, {-19}},
        .implementation = Implementation::kComposite,
        .cost = 2,
        .tolerance_reason = kSelectsReason,
        .reference = unchanged,
        .kept_columns = triangle_columns<kKept>,
        .kernel = keep_triangle<kKept>,
    };
}

void add_records(Family& ops) {
    ops.push_back({
        .name = "bitwise_not",
        .aliases = {"aten.bitwise_not"},
        .dtypes = {DType::kInt32},
        .inputs = {std::numeric_limits<std::int32_t>::min(), std::numeric_limits<std::int32_t>::max()},
        .tolerance_reason = kRepresentableReason,
        .reference = [](double x, const Scalars&) { return -1 - x; },
        .int_kernel = int_lanewise<[](Ints x) HWY_ATTR { return hn::Not(x); }>,
    });
    ops.push_back({
        .name = "fill",
        .aliases = {"aten.fill", "aten.fill.Scalar", "aten.fill.Tensor", "ttl.block.fill"},
        // Negative and fractional, so that int32 shows which way it is cut.
        .scalars = {{.name = "value", .default_value = -2.5, .ttnn_name = "fill_value"}},
        .other_scalars = {{3.7}},
        .dtypes = floats_and_int32(),
        .tolerance_reason = kSelectsReason,
        .reference = [](double, const Scalars& s) { return s[0]; },
        .kernel = lanewise<[](Floats, const Splats& s) HWY_ATTR { return s[0]; }>,
        .int_kernel = fill_ints,
    });
    ops.push_back({
        .name = "identity",
        .tolerance_reason = kSelectsReason,
        .reference = unchanged,
        .kernel = lanewise<[](Floats x) HWY_ATTR { return x; }>,
    });
    ops.push_back(triangle<Triangle::kLower>("tril", "aten.tril"));
    ops.push_back(triangle<Triangle::kUpper>("triu", "aten.triu"));
}

}  // namespace
}  // namespace sweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sweep {

HWY_EXPORT(add_records);

void add_structural(Family& ops) {
    HWY_DYNAMIC_DISPATCH(add_records)(ops);
}

}  // namespace sweep
#endif
