#include "kernels/ops/op.h"

#include <algorithm>
#include <bit>
#include <cmath>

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

Tolerance UnaryOp::accuracy_limit(DType dtype) const {
    const auto [ulp, absolute, relative] = tolerance_for(dtype);
    return wider_limit.value_or(Tolerance{.ulp = ulp + absolute + relative == 0 ? 0 : kAccuracyUlps});
}

Scalars UnaryOp::in_effect(Scalars given) const {
    for (std::size_t slot = 0; slot < scalars.size(); ++slot) {
        if (std::isnan(given.at(slot))) {
            given.at(slot) = scalars[slot].own_default.value_or(kNone);
        }
    }
    return given;
}

std::optional<Scalars> UnaryOp::without_scalars() const {
    Scalars values = default_scalars();
    for (std::size_t slot = 0; slot < scalars.size(); ++slot) {
        // Of two optional bounds, a call needs one.
        if (scalars[slot].own_default || (scalars[slot].optional && scalars.size() == 1)) {
            values.at(slot) = kNone;
        }
    }
    return same_scalars(values, default_scalars()) ? std::nullopt : std::optional(values);
}

bool same_scalars(const Scalars& left, const Scalars& right) {
    const auto bits = [](double value) { return std::bit_cast<std::uint64_t>(value); };
    return std::ranges::equal(left, right, {}, bits, bits);
}

}  // namespace sweep
