#include "kernels/ops/gradient.h"

#include <algorithm>

namespace sweep {
namespace {

// In a block float each of up to four operations is rounded to a block, which costs two steps.
std::optional<Tolerance> product_limit(const Scalars& /*scalars*/, DType dtype) {
    return dtype == DType::kBfloat8B ? std::optional(Tolerance{.ulp = 8}) : std::nullopt;
}

std::optional<Tolerance> cancelling_limit(const Scalars& scalars, DType dtype) {
    Tolerance limit = product_limit(scalars, dtype).value_or(Tolerance{.ulp = kAccuracyUlps});
    limit.absolute = std::ldexp(kAccuracyUlps, -fraction_bits(record_of(dtype).host));
    return limit;
}

}  // namespace

UnaryOp& add_gradient(Family& ops, const GradientRecord& record, double (*derivative)(const Point&)) {
    const std::string_view forward_name =
        record.forward.empty() ? record.name.substr(0, record.name.rfind('_')) : record.forward;
    const UnaryOp& forward = ops.at(std::ranges::find(ops, forward_name, &UnaryOp::name) - ops.begin());
    UnaryOp op{
        .name = record.name,
        .dtypes = {DType::kBfloat16, DType::kFloat32},
        .cost = 8,
        .domain = forward.domain,
        .inputs = record.inputs.value_or(forward.inputs),
        .knees = forward.knees,
        .tolerance = record.slope == Slope::kExact ? Tolerance{} : kApproximation,
        .tolerance_reason = record.slope == Slope::kExact ? kSelectsReason : kApproximationReason,
        .derivative = derivative,
        .takes_output_tensor = !record.output_keyword.empty(),
        .output_keyword = record.output_keyword,
        .takes_sub_core_grids = false,
    };
    // A gradient has no approximate mode.
    if (!std::ranges::all_of(forward.scalars, &ScalarSpec::only_if_given)) {
        op.scalars = forward.scalars;
        op.other_scalars = forward.other_scalars;
        op.hard_scalars = {forward.hard_scalars.back()};
    }
    if (record.takes_blocks) {
        op.dtypes.insert(op.dtypes.begin() + 1, DType::kBfloat8B);
    }
    if (record.slope == Slope::kProduct) {
        op.wider_limit = product_limit;
        op.wider_limit_reason = "In bfloat8_b each operation of a gradient is rounded to a block: eight steps in all.";
    } else if (record.slope == Slope::kCancels) {
        op.tolerance = kCancellation;
        op.tolerance_reason = kCancellationReason;
        op.wider_limit = cancelling_limit;
        op.wider_limit_reason =
            "The derivative is a sum of terms of about 1 that cancel, each good to 4 ULPs of 1. bfloat8_b gets eight "
            "steps.";
    }
    return ops.emplace_back(std::move(op));
}

}  // namespace sweep
