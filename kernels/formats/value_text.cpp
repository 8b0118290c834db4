#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <limits>

#include "kernels/formats/formats.h"

namespace sweep {

std::string value_text(double value, DType dtype) {
    if (!std::isfinite(value)) {
        return std::isnan(value) ? "nan" : fmt::to_string(value);
    }
    if (is_integer(dtype) && value == std::trunc(value)) {
        return fmt::format("{:.0f}", value);
    }
    // A true result lies between two values of the dtype, and keeps the digits of a float.
    const DType held_by = !is_integer(dtype) && round_to(dtype, value) == value ? dtype : DType::kFloat32;
    // Fewer digits than these would only turn 128 into 1.3e+02.
    constexpr int kFewestDigits = 3;
    for (int digits = kFewestDigits;; ++digits) {
        const std::string text = fmt::format("{:.{}g}", value, digits);
        double read = 0;
        std::from_chars(text.data(), text.data() + text.size(), read);
        if (round_to(held_by, read) == round_to(held_by, value) || digits == std::numeric_limits<float>::max_digits10) {
            return std::abs(read) >= 1 && std::abs(read) < 1e6 ? fmt::to_string(read) : text;
        }
    }
}

std::string interval_text(double low, double high, DType dtype) {
    return low == high ? value_text(low, dtype)
                       : fmt::format("[{}, {}]", value_text(low, dtype), value_text(high, dtype));
}

}  // namespace sweep
