#include "kernels/judge/open_inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "kernels/judge/other_answers.h"
#include "kernels/judge/reference.h"

namespace sweep {
namespace {

bool has_open_inputs(const InputSpec& spec, const Expected& expected) {
    if (spec.op->is_gradient() && spec.stimulus != Stimulus{}) {
        return true;
    }
    if (!is_block_float(expected.dtype) && judged_inputs(spec) == Interval{} && spec.op->domain == Interval{}) {
        return false;
    }
    return expected.known && (std::memchr(expected.scales, Expected::kUnjudged, expected.input.elements) != nullptr ||
                              (spec.stimulus.covers_dtype() && spec.op->domain != Interval{}));
}

// As if the op's domain had no ends.
std::vector<std::uint8_t> scales_everywhere(const Expected& expected) {
    std::vector<std::uint8_t> scales(expected.input.elements);
    const auto* want = reinterpret_cast<const float*>(expected.want.data);
    // A block float's blocks start anew in each row.
    for (std::int64_t first = 0; first < expected.input.elements; first += expected.row_elements) {
        set_scales({nullptr, expected.input.dtype, expected.row_elements}, expected.dtype, {}, want + first,
                   &scales[first]);
    }
    return scales;
}

std::string element_text(const HostTensor& tensor, std::int64_t index) {
    return is_integer(tensor.dtype) ? fmt::format("{:.0f}", tensor[index])
                                    : fmt::format("{}", static_cast<float>(tensor[index]));
}

}  // namespace

std::vector<std::string> describe_open_inputs(const InputSpec& spec, const Expected& expected, const HostTensor& got,
                                              const Tolerance& tolerance, const PlatformTraits& traits, bool measured) {
    if (!has_open_inputs(spec, expected)) {
        return {};
    }
    const std::vector<std::uint8_t> scales = scales_everywhere(expected);
    Expected everywhere = expected;
    everywhere.scales = scales.data();
    const OtherAnswers others(spec, traits);
    const auto is_right = [&](std::int64_t i) {
        const auto is_right_by_other = [&](double answer) {
            return is_right_by(static_cast<float>(answer), got[i], scales[i], expected.dtype, tolerance);
        };
        return everywhere.is_right(i, got[i], tolerance) ||
               (!is_integer(expected.dtype) &&
                std::ranges::any_of(others.to(expected.input[i], expected.want[i]), is_right_by_other));
    };

    std::int64_t differing = 0;
    std::int64_t without_answer = 0;
    std::int64_t example = 0;
    for (std::int64_t i = 0; i < got.elements; ++i) {
        const double input = expected.input[i];
        if (expected.is_judged(i) && !others.takes_any(input)) {
            continue;
        }
        const bool is_measured = measured && std::isnormal(static_cast<float>(input)) &&
                                 std::isfinite(expected.want[i]) && !spec.op->domain.contains(input);
        if (!everywhere.is_judged(i)) {
            ++without_answer;
        } else if (!is_measured && !is_right(i)) {
            example = differing++ == 0 ? i : example;
        }
    }

    std::vector<std::string> warnings;
    if (differing > 0) {
        warnings.push_back(fmt::format(
            "{} differs from the reference at {} of the inputs that TT-NN's documentation leaves open, such as {}: got "
            "{}, want {}",
            spec.op->name, differing, element_text(expected.input, example), element_text(got, example),
            element_text(expected.want, example)));
    }
    if (without_answer > 0) {
        warnings.push_back(
            fmt::format("{} elements are not judged, because {} cannot hold the infinity or NaN in their block",
                        without_answer, name_of(expected.dtype)));
    }
    return warnings;
}

}  // namespace sweep
