#include "kernels/judge/weakness.h"

#include <algorithm>
#include <cmath>

namespace sweep {

Weakness::Weakness(const InputSpec& spec) : tolerance_(spec.op->tolerance_for(spec.dtype)) {
    // With its default scalars, so that hardtanh between bounds that no input reaches is weak.
    const Scalars scalars = spec.op->default_scalars();
    const auto answer = [&](double x) { return spec.op->answer(x, scalars); };
    constexpr std::array kPoints{-kInfinity, -70.25, -0.25, 0.0, 0.25, 70.25, kInfinity, kNone};
    if (std::ranges::all_of(kPoints, [&](double x) { return answer(x) == answer(0); })) {
        constant_fails_after_ = 0;
    }
    const auto copied = [&](double x) { return std::isnan(x) || answer(x) == x; };
    if (spec.op->kept_columns == nullptr && spec.op->conversion != Conversion::kBits &&
        std::ranges::all_of(kPoints, copied)) {
        copy_fails_after_ = 0;
    }
}

bool Weakness::holds(const Expected& expected) {
    const auto needed = [&] { return std::max({judged_after_, constant_fails_after_, copy_fails_after_}); };
    while (seen_ < expected.want.elements && needed() == kNever) {
        const std::int64_t i = seen_++;
        if (!expected.is_judged(i)) {
            continue;
        }
        judged_after_ = std::min(judged_after_, seen_);
        if (copy_fails_after_ == kNever && !expected.is_right(i, expected.input[i], tolerance_)) {
            copy_fails_after_ = seen_;
        }
        // Here NaN is one more value, and one that no number is near.
        const double want = std::isnan(expected.want[i]) ? 0x1p200 : expected.want[i];
        const double slack = std::isfinite(expected.want[i]) ? expected.allowed_error(i, tolerance_) : 0;
        constants_ = {std::max(constants_.low, want - slack), std::min(constants_.high, want + slack)};
        if (constants_.low > constants_.high) {
            constant_fails_after_ = std::min(constant_fails_after_, seen_);
        }
    }
    return needed() > expected.want.elements;
}

}  // namespace sweep
