#include "kernels/ops/op.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/formats/formats.h"
#include "kernels/ops/incoming_gradient.h"

namespace sweep {

namespace {

std::optional<Tolerance> own_limit(const UnaryOp& op, DType dtype, const Scalars& given) {
    return op.wider_limit == nullptr || is_integer(dtype) ? std::nullopt : op.wider_limit(op.in_effect(given), dtype);
}

bool needs_float(double value) {
    // Past this, a double no longer tells which integer was meant.
    constexpr double kLargestWhole = 0x1p53;
    return std::abs(value) > std::trunc(std::abs(value)) || std::abs(value) > kLargestWhole;
}

}  // namespace

Scalars UnaryOp::default_scalars() const {
    Scalars values{};
    std::ranges::transform(scalars, values.begin(), &ScalarSpec::default_value);
    return values;
}

double UnaryOp::answer(double x, const Scalars& given) const {
    if (outside_reference != nullptr) {
        outside_reference({&x, 1}, given);
        return x;
    }
    if (is_gradient()) {
        // A slope may be too large even for a double.
        const double gradient = incoming_gradient(static_cast<float>(x));
        return gradient == 0 ? 0 : gradient * derivative({x, given});
    }
    return reference != nullptr ? reference(x, given) : kNone;
}

double UnaryOp::rounded_answer(double x, const Scalars& given, DType dtype) const {
    if (!is_gradient()) {
        return rounded_reference(x, given, dtype);
    }
    // The derivative may overflow or underflow before it meets the gradient.
    const double slope = round_to(dtype, derivative({x, given, dtype}));
    return incoming_gradient(static_cast<float>(x)) * (std::abs(slope) < kSmallestNormal ? 0 : slope);
}

double Point::rounded(double step) const {
    return dtype ? round_to(*dtype, step) : step;
}

bool UnaryOp::takes(DType dtype) const {
    return std::ranges::find(dtypes, dtype) != dtypes.end();
}

Tolerance UnaryOp::tolerance_for(DType dtype, const Scalars& given) const {
    const Tolerance usual = dtype == DType::kFloat32 ? float32_tolerance.value_or(tolerance) : tolerance;
    const Tolerance wider = own_limit(*this, dtype, given).value_or(Tolerance{});
    const bool covered = usual.ulp + std::ldexp(usual.relative, fraction_bits(dtype)) >= wider.ulp;
    return {covered ? usual.ulp : wider.ulp, std::max(usual.absolute, wider.absolute),
            std::max(usual.relative, wider.relative)};
}

Tolerance UnaryOp::accuracy_limit(DType dtype, const Scalars& given) const {
    const auto [ulp, absolute, relative] = tolerance_for(dtype, given);
    return own_limit(*this, dtype, given)
        .value_or(Tolerance{.ulp = ulp + absolute + relative == 0 ? 0 : kAccuracyUlps});
}

Scalars UnaryOp::in_effect(Scalars given) const {
    for (std::size_t slot = 0; slot < scalars.size(); ++slot) {
        if (std::isnan(given.at(slot))) {
            given.at(slot) = scalars[slot].own_default.value_or(kNone);
        }
    }
    return given;
}

bool UnaryOp::has_fraction(const Scalars& given) const {
    for (std::size_t slot = 0; slot < scalars.size(); ++slot) {
        if (scalars[slot].is_real() && needs_float(given.at(slot))) {
            return true;
        }
    }
    return false;
}

ScalarType UnaryOp::sent_type(std::size_t slot, DType dtype, const Scalars& given, const ScalarTypes& asked) const {
    if (scalars[slot].integer) {
        return ScalarType::kInt;
    }
    if (asked.at(slot) != ScalarType::kUsual && !needs_float(given.at(slot))) {
        return asked.at(slot);
    }
    // A float would make a tensor of integers float32.
    return is_integer(dtype) && takes(dtype) && !has_fraction(given) ? ScalarType::kInt : ScalarType::kFloat;
}

DType UnaryOp::working_dtype(DType dtype, const Scalars& given, const ScalarTypes& asked) const {
    if (!is_integer(dtype) || !takes(dtype)) {
        return dtype;
    }
    for (std::size_t slot = 0; promotes && slot < scalars.size(); ++slot) {
        if (scalars[slot].is_real() && !std::isnan(given.at(slot)) &&
            sent_type(slot, dtype, given, ignores_scalar_type ? ScalarTypes{} : asked) == ScalarType::kFloat) {
            return DType::kFloat32;
        }
    }
    return integer_result != nullptr ? integer_result(dtype, given) : dtype;
}

bool UnaryOp::leaves_out(const Scalars& given) const {
    for (std::size_t slot = 0; slot < scalars.size(); ++slot) {
        if (std::isnan(given.at(slot)) && !scalars[slot].only_if_given()) {
            return true;
        }
    }
    return false;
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
