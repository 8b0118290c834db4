#include "kernels/judge/other_answers.h"

#include <algorithm>
#include <cmath>

#include "kernels/formats/formats.h"
#include "kernels/judge/reference.h"
#include "kernels/judge/screen.h"

namespace sweep {
namespace {

Scalars scalars_rounded_to(DType dtype, const InputSpec& spec) {
    Scalars scalars = spec.scalars;
    for (std::size_t slot = 0; slot < spec.op->scalars.size(); ++slot) {
        if (spec.op->scalars[slot].is_real() && !std::isnan(scalars.at(slot))) {
            scalars.at(slot) = round_to(dtype, scalars.at(slot));
        }
    }
    return scalars;
}

// PyTorch's hardswish of -inf is NaN only because its formula multiplies an infinity by 0. The far points differ in
// their fractions, so that a periodic function has no limit.
std::optional<double> limit_toward(double infinity, const UnaryOp& op, const Scalars& scalars) {
    const auto far = [&](double size) { return static_cast<float>(op.answer(std::copysign(size, infinity), scalars)); };
    const float limit = far(0x1p100);
    return far(0x1p40 + 0.3) == limit && far(0x1p45 + 0.7) == limit ? std::optional<double>(limit) : std::nullopt;
}

}  // namespace

bool is_right_by(float answer, double got, std::uint8_t block_scale, DType dtype, const Tolerance& tolerance) {
    std::uint8_t scale = block_scale;
    if (!is_block_float(dtype)) {
        take_exponents(dtype, &answer, 1, &scale);
    }
    const Expected one{.input = {nullptr, dtype, 1},
                       .want = {reinterpret_cast<const std::byte*>(&answer), DType::kFloat32, 1},
                       .scales = &scale};
    return one.is_right(0, got, tolerance);
}

OtherAnswers::OtherAnswers(const InputSpec& spec, const PlatformTraits& traits)
    : spec_(spec),
      traits_(traits),
      exact_(scalars_rounded_to(DType::kFloat32, spec)),
      rounded_(scalars_rounded_to(spec.working_dtype(), spec)) {}

std::vector<double> OtherAnswers::seen_as(double input) const {
    // An op that is there to tell NaN and infinities apart must do so on any platform.
    const bool tells_apart = spec_.op->non_finite_inputs || spec_.op->conversion == Conversion::kBits;
    std::vector<double> values = tells_apart ? std::vector<double>{} : traits_.stand_ins(input);
    if (std::isinf(input) && !tells_apart) {
        values.push_back(input);
    }
    return values;
}

bool OtherAnswers::takes_any(double input) const {
    if (spec_.op->is_gradient() && !std::isfinite(input)) {
        return true;
    }
    const auto is_outside = [&](double seen) { return std::isinf(seen) && !spec_.op->domain.contains(seen); };
    return spec_.stimulus.covers_dtype() && !std::isfinite(input) && std::ranges::any_of(seen_as(input), is_outside);
}

std::vector<double> OtherAnswers::to(double input, double want) const {
    const UnaryOp& op = *spec_.op;
    std::vector<double> answers{want};
    // A masked element's answer is 0, whatever its input.
    if (op.kept_columns != nullptr && want == 0) {
        return answers;
    }
    const DType working = spec_.working_dtype();
    input = working == spec_.dtype ? input : round_to(working, input);
    if (!same_scalars(exact_, rounded_)) {
        answers.push_back(op.answer(input, rounded_));
    }
    if (op.has_rounded_answer()) {
        answers.push_back(op.rounded_answer(input, exact_, working));
        answers.push_back(op.rounded_answer(input, rounded_, working));
    }
    for (const double seen : seen_as(input)) {
        const double answer = op.answer(seen, exact_);
        answers.push_back(answer);
        if (std::isfinite(seen) && op.has_rounded_answer()) {
            answers.push_back(op.rounded_answer(seen, exact_, working));
        }
        if (std::isinf(seen) && std::isnan(answer)) {
            answers.push_back(limit_toward(seen, op, exact_).value_or(answer));
        }
    }
    for (std::size_t index = answers.size(); index-- > 0;) {
        std::ranges::copy(traits_.stand_ins(static_cast<float>(answers[index])), std::back_inserter(answers));
    }
    return answers;
}

RevisedReference::RevisedReference(const InputSpec& spec, const Expected& expected, const HostTensor& got,
                                   const Tolerance& tolerance, const PlatformTraits& traits)
    : expected_(expected), want_(got.elements), scales_(got.elements) {
    std::memcpy(want_.data(), expected.want.data, expected.want.bytes());
    const Expected everywhere = within({});
    const OtherAnswers others(spec, traits);
    for (std::int64_t i = 0; i < got.elements; ++i) {
        if (!everywhere.is_judged(i) || everywhere.is_right(i, got[i], tolerance)) {
            continue;
        }
        if (others.takes_any(expected.input[i])) {
            want_[i] = static_cast<float>(got[i]);
            continue;
        }
        for (const double answer : others.to(expected.input[i], want_[i])) {
            if (is_right_by(static_cast<float>(answer), got[i], scales_[i], expected.dtype, tolerance)) {
                want_[i] = static_cast<float>(answer);
                break;
            }
        }
    }
}

Expected RevisedReference::within(Interval domain) {
    Expected view = expected_;
    view.want.data = reinterpret_cast<const std::byte*>(want_.data());
    view.scales = scales_.data();
    view.precedents = nullptr;
    // A block float's blocks start anew in each row.
    const std::int64_t size = element_bytes(view.input.dtype);
    for (std::int64_t first = 0; first < view.input.elements; first += view.row_elements) {
        set_scales({view.input.data + first * size, view.input.dtype, view.row_elements}, view.dtype, domain,
                   &want_[first], &scales_[first]);
    }
    return view;
}

bool has_other_answers(const InputSpec& spec, const PlatformTraits& traits) {
    const bool any_trait = traits.nan || traits.plus_infinity || traits.minus_infinity || traits.loses_negative_zero ||
                           traits.flushes_subnormals;
    return !is_integer(spec.result_dtype()) &&
           (any_trait || spec.stimulus.mixes_special_values() || spec.op->has_rounded_answer() ||
            !same_scalars(scalars_rounded_to(DType::kFloat32, spec), scalars_rounded_to(spec.working_dtype(), spec)));
}

}  // namespace sweep
