#include "harness/investigate/script_values.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "harness/investigate/python_calls.h"
#include "harness/trial/job.h"
#include "kernels/formats/formats.h"
#include "kernels/judge/expected.h"
#include "kernels/judge/other_answers.h"
#include "results/store/damage_json.h"
#include "sweeps/json/json_input.h"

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

// The least and the greatest right value of each element of a vector's output.
class RightValues {
public:
    // What the platform decides is left open, but for inputs of `judged_classes`.
    RightValues(const Vector& vector, const Criteria& criteria, std::vector<std::string> judged_classes)
        : vector_(vector),
          judged_classes_(std::move(judged_classes)),
          tolerance_(standard_for(vector, criteria).tolerance),
          others_(vector.input_spec(), {}),
          expected_(oracle_.expect(vector.input_spec(), vector.shape)) {}

    const Expected& expected() const { return expected_; }

    // `toward` is an infinity.
    double bound(std::int64_t index, float toward) const {
        if (is_integer(expected_.dtype) || !expected_.known) {
            return expected_.is_judged(index) ? expected_.want[index] : toward;
        }
        const double input = expected_.input[index];
        float bound = is_up_to_platform(vector_, judged_classes_, expected_, index) || others_.takes_any(input)
                          ? toward
                          : last_right_value(expected_, index, tolerance_, toward);
        const double want = expected_.want[index];
        for (const double answer : others_.to(input, want)) {
            // As far beyond the other answer as beyond the reference.
            const auto other = static_cast<float>(std::isfinite(answer + want) ? answer + bound - want : answer);
            bound = (toward > 0 ? other > bound : other < bound) ? other : bound;
        }
        return bound;
    }

private:
    const Vector& vector_;
    std::vector<std::string> judged_classes_;
    Tolerance tolerance_;
    OtherAnswers others_;
    Oracle oracle_;
    Expected expected_;
};

template <typename Number>
void append(std::string& data, Number number) {
    data.append(reinterpret_cast<const char*>(&number), sizeof number);
}

// Python's floats are doubles, so it has every digit.
std::string python_number(double value, DType dtype) {
    if (!std::isfinite(value)) {
        return std::isnan(value) ? "math.nan" : value > 0 ? "math.inf" : "-math.inf";
    }
    return is_integer(dtype) ? fmt::format("{:.0f}", value) : dump_json(value);
}

// Empty for a result that has none, or an import's that is not in the tensor.
std::optional<std::int64_t> worst_index(const Vector& vector, const Result& result) {
    const Json worst = Json::parse(result.worst, nullptr, false);
    const Json place = worst.is_object() ? worst.value("index", Json()) : Json();
    if (!place.is_array() || place.size() != vector.shape.dims.size()) {
        return std::nullopt;
    }
    std::int64_t index = 0;
    for (std::size_t axis = 0; const std::int64_t length : vector.shape.dims) {
        const Json& at = place[axis++];
        if (!at.is_number_unsigned() || at >= length) {
            return std::nullopt;
        }
        index = index * length + at.get<std::int64_t>();
    }
    return index;
}

// Repeats `count` inputs from `first` on, each of which keeps its own place.
std::string repeat_inputs(const Vector& vector, const HostTensor& input, std::int64_t first, std::int64_t count) {
    constexpr std::int64_t kNumbersOnALine = 8;
    std::vector<std::int64_t> places(count);
    for (std::int64_t index = first; index < first + count; ++index) {
        places[index % count] = index;
    }
    // A conversion would lose a NaN's sign and payload.
    const bool as_bits = std::ranges::any_of(places, [&](std::int64_t index) { return std::isnan(input[index]); });
    const bool is_wide = element_bytes(input.dtype) == 4;
    const HostTensor bits{input.data, is_wide ? DType::kUint32 : DType::kUint16, input.elements};
    std::string numbers;
    for (std::int64_t at = 0; at < count; ++at) {
        const double value = input[places[at]];
        const std::string number = as_bits ? fmt::format("{:#x}", static_cast<std::uint32_t>(bits[places[at]]))
                                   : std::isfinite(value) && std::abs(value) >= 1e-30 && !is_integer(input.dtype)
                                       ? dump_json(parse_json(value_text(value, input.dtype)).get<double>())
                                       : python_number(value, input.dtype);
        numbers += count == 1 ? number : (at % kNumbersOnALine == 0 ? "\n    " : " ") + number + ",";
    }
    const std::string host = python_host_dtype(vector.dtype);
    return fmt::format(
        "inputs = [{}{}]\nvalues = torch.as_tensor((inputs * {})[:{}]){}.reshape({})\n", numbers,
        count == 1 ? "" : "\n", divide_up(input.elements, count), input.elements,
        as_bits ? fmt::format(".to(torch.int{}).view({})", is_wide ? 32 : 16, host) : fmt::format(".to({})", host),
        to_string(vector.shape));
}

ScriptValues empty_values(const Vector& vector) {
    return {
        fmt::format("values = torch.full({}, 0, dtype={})\n", to_string(vector.shape), python_host_dtype(vector.dtype)),
        "assert read(output).shape == values.shape, read(output).shape\n"};
}

}  // namespace

ScriptValues inline_values(const Vector& vector, const Criteria& criteria, const Result& result) {
    // A prime, so that misplaced values are other values. Half of it reaches across any block of a block float.
    constexpr std::int64_t kVariedInputs = 37;
    if (vector.shape.elements() == 0) {
        return empty_values(vector);
    }
    const Damage damage = parse_damage(result.damage).value_or(Damage{});
    const RightValues right(vector, criteria, damage.classes);
    const Expected& expected = right.expected();
    const std::optional<std::int64_t> worst = worst_index(vector, result);
    const bool checks_worst = worst && result.blame != Blame::kPlacement && expected.known;
    // Where all inputs are equal, one that is taken from the wrong place goes unseen.
    const bool follows_input = checks_worst && result.stage == Stage::kOp &&
                               (vector.stimulus.covers_dtype() || damage.pattern.starts_with("input-")) &&
                               !is_block_float(vector.dtype) && !is_block_float(vector.result_dtype()) &&
                               vector.op->kept_columns == nullptr;
    const std::int64_t count = std::min(follows_input ? 1 : kVariedInputs, expected.input.elements);
    const std::int64_t first =
        std::clamp(worst.value_or(0) - count / 2, std::int64_t{0}, expected.input.elements - count);
    ScriptValues values{repeat_inputs(vector, expected.input, first, count), "", !is_block_float(vector.dtype)};
    if (checks_worst) {
        const double want = expected.want[*worst];
        const auto bound = [&](float toward) { return python_number(right.bound(*worst, toward), expected.dtype); };
        values.checking = fmt::format(
            "got = float(read(output).flatten()[{}])\nassert {}, f\"got {{got}} for {}, want {}\"\n", *worst,
            std::isnan(want) ? "math.isnan(got)"
                             : fmt::format("{} <= got <= {}", bound(-kFloatInfinity), bound(kFloatInfinity)),
            value_text(expected.input[*worst], vector.dtype), value_text(want, expected.dtype));
    }
    return values;
}

ScriptValues values_from_file(const Vector& vector) {
    if (vector.shape.elements() == 0) {
        return empty_values(vector);
    }
    return {fmt::format("values, low, high = load(\"{}\", [{}], {})\n", repro_data_name(vector),
                        fmt::join(vector.shape.dims, ", "), python_host_dtype(vector.dtype)),
            "check(output, low, high)\n"};
}

std::string repro_data(const Vector& vector, const Criteria& criteria, const std::optional<Result>& result) {
    // Special inputs are judged only where the failure has no normal one to show it by.
    std::vector<std::string> classes = parse_damage(result ? result->damage : "").value_or(Damage{}).classes;
    classes.resize(std::ranges::count(classes, "normal") == 0 ? classes.size() : 0);
    const RightValues right(vector, criteria, std::move(classes));
    const HostTensor& input = right.expected().input;
    std::string data;
    if (vector.dtype == DType::kUint16) {
        // PyTorch takes these as int32.
        for (std::int64_t index = 0; index < input.elements; ++index) {
            append(data, static_cast<std::int32_t>(input[index]));
        }
    } else {
        data.append(reinterpret_cast<const char*>(input.data), input.bytes());
    }
    for (const float toward : {-kFloatInfinity, kFloatInfinity}) {
        for (std::int64_t index = 0; index < input.elements; ++index) {
            append(data, right.bound(index, toward));
        }
    }
    return data;
}

std::string repro_data_name(const Vector& vector) {
    return "input_" + short_id(vector_id(vector)) + ".bin";
}

}  // namespace sweep
