#include <algorithm>
#include <cmath>

#include "harness/investigate/repro.h"
#include "harness/trial/job.h"
#include "kernels/judge/expected.h"
#include "kernels/judge/other_answers.h"
#include "results/store/damage_json.h"

namespace sweep {
namespace {

constexpr float kFloatInfinity = std::numeric_limits<float>::infinity();

// The right values are one unbroken stretch around the reference, so the verdict itself can be asked where it ends.
// `toward` is an infinity.
float last_right_value(const Expected& expected, std::int64_t index, const Tolerance& tolerance, float toward) {
    const auto want = static_cast<float>(expected.want[index]);
    if (!expected.is_judged(index) || expected.is_right(index, toward, tolerance)) {
        return toward;
    }
    if (!std::isfinite(want)) {
        return want;
    }
    const auto as_float = [](std::uint32_t bits) { return std::bit_cast<float>(bits); };
    const std::uint32_t truncated = std::bit_cast<std::uint32_t>(want) & 0xFFFF0000U;
    const double reach = want + std::copysign(expected.allowed_error(index, tolerance), toward);
    const auto edge = static_cast<float>(
        std::clamp<double>(reach, std::numeric_limits<float>::lowest(), std::numeric_limits<float>::max()));
    float last = want;
    for (const float value :
         {edge, std::nextafter(edge, -toward), as_float(truncated), as_float(truncated + 0x10000), 0.0F}) {
        if ((toward > 0 ? value > last : value < last) && expected.is_right(index, value, tolerance)) {
            last = value;
        }
    }
    return last;
}

// A test cannot know the platform's traits, so only one that is about special values judges what they decide.
bool is_up_to_platform(const Vector& vector, const std::vector<std::string>& wrong_classes, const Expected& expected,
                       std::int64_t index) {
    const auto input = static_cast<float>(expected.input[index]);
    const int kind = std::fpclassify(input);
    return !vector.stimulus.mixes_special_values() && !vector.op->non_finite_inputs &&
           (kind == FP_NAN || kind == FP_SUBNORMAL || std::isnan(expected.want[index])) &&
           std::ranges::count(wrong_classes, input_class_name(input)) == 0;
}

// The classes of input that a failure lies in, if it has no normal input to show it by.
std::vector<std::string> special_classes(const std::optional<Result>& result) {
    const std::optional<Damage> damage = result ? parse_damage(result->damage) : std::nullopt;
    return damage && std::ranges::count(damage->classes, "normal") == 0 ? damage->classes : std::vector<std::string>{};
}

template <typename Number>
void append(std::string& data, Number number) {
    data.append(reinterpret_cast<const char*>(&number), sizeof number);
}

}  // namespace

std::string repro_data(const Vector& vector, const Criteria& criteria, const std::optional<Result>& result) {
    const std::vector<std::string> wrong_classes = special_classes(result);
    const Tolerance tolerance = standard_for(vector, criteria).tolerance;
    const OtherAnswers others(vector.input_spec(), {});
    Oracle oracle;
    const Expected expected = oracle.expect(vector.input_spec(), vector.shape);
    std::string data;
    if (vector.dtype == DType::kUint16) {
        // PyTorch takes these as int32.
        for (std::int64_t index = 0; index < expected.input.elements; ++index) {
            append(data, static_cast<std::int32_t>(expected.input[index]));
        }
    } else {
        data.append(reinterpret_cast<const char*>(expected.input.data), expected.input.bytes());
    }
    for (const float toward : {-kFloatInfinity, kFloatInfinity}) {
        for (std::int64_t index = 0; index < expected.want.elements; ++index) {
            if (is_integer(expected.dtype) || !expected.known) {
                append(data, expected.is_judged(index) ? expected.want[index] : toward);
                continue;
            }
            float bound =
                is_up_to_platform(vector, wrong_classes, expected, index) || others.takes_any(expected.input[index])
                    ? toward
                    : last_right_value(expected, index, tolerance, toward);
            const double want = expected.want[index];
            for (const double answer : others.to(expected.input[index], want)) {
                // As far beyond the other answer as beyond the reference.
                const auto other = static_cast<float>(std::isfinite(answer + want) ? answer + bound - want : answer);
                bound = (toward > 0 ? other > bound : other < bound) ? other : bound;
            }
            append<double>(data, bound);
        }
    }
    return data;
}

std::string repro_data_name(const Vector& vector) {
    return "input_" + short_id(vector_id(vector)) + ".bin";
}

}  // namespace sweep
