#include "kernels/ops/op.h"

#include <algorithm>
#include <bit>

namespace sweep {

Scalars UnaryOp::default_scalars() const {
    Scalars values{};
    std::ranges::transform(scalars, values.begin(), &ScalarSpec::default_value);
    return values;
}

bool UnaryOp::takes(DType dtype) const {
    return std::ranges::find(dtypes, dtype) != dtypes.end();
}

Tolerance UnaryOp::tolerance_for(DType dtype) const {
    return dtype == DType::kFloat32 ? float32_tolerance.value_or(tolerance) : tolerance;
}

bool same_scalars(const Scalars& left, const Scalars& right) {
    const auto bits = [](double value) { return std::bit_cast<std::uint64_t>(value); };
    return std::ranges::equal(left, right, {}, bits, bits);
}

}  // namespace sweep
