#include "sweeps/vector/scalar_json.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "kernels/ops/chain.h"
#include "kernels/ops/stored_values.h"
#include "shard_spec/comma_list.h"
#include "shard_spec/error.h"

namespace sweep {
namespace {

// "ttnn.GeluVariant.Tanh" is "Tanh".
std::string member_name(const Json& json, std::string_view what) {
    const std::string& text = as_text(json, what);
    return text.substr(text.find_last_of(".:") + 1);
}

const Json& short_list(const Json& json, std::string_view what) {
    constexpr std::size_t kMostItems = 64;
    if (as_array(json, what).empty() || json.size() > kMostItems) {
        throw InputError(fmt::format("{} must have 1 to {} items, not {}", what, kMostItems, json.size()));
    }
    return json;
}

std::vector<double> numbers_from(const Json& list, std::size_t first, std::string_view what) {
    std::vector<double> numbers;
    for (std::size_t i = first; i < list.size(); ++i) {
        numbers.push_back(as_number(list[i], fmt::format("a value in {}", what)) + 0.0);
    }
    return numbers;
}

double parse_chain(const Json& json, std::string_view what) {
    constexpr std::string_view kStep = R"(a step of a chain ("RELU", or ["LEAKY_RELU", 0.1]))";
    std::vector<NamedStep> steps;
    for (const Json& step : short_list(json, what)) {
        steps.push_back(step.is_array()
                            ? NamedStep{member_name(short_list(step, kStep)[0], kStep), numbers_from(step, 1, what)}
                            : NamedStep{member_name(step, kStep)});
    }
    return store_chain(steps);
}

bool holds_object(const Json& json) {
    return json.is_object() || (json.is_array() && std::any_of(json.begin(), json.end(), holds_object));
}

bool holds_non_finite(const Json& json) {
    return json.is_array() ? std::any_of(json.begin(), json.end(), holds_non_finite)
                           : json.is_number_float() && !std::isfinite(json.get<double>());
}

std::string_view without_any(std::string_view text, std::string_view around) {
    text.remove_prefix(std::min(text.find_first_not_of(around), text.size()));
    return text.substr(0, text.find_last_not_of(around) + 1);
}

// Anything that is no other value is a string.
Json word_json(std::string_view text) {
    if (equal_ignoring_case(text, "none") || text == "null") {
        return {};
    }
    if (equal_ignoring_case(text, "true") || equal_ignoring_case(text, "false")) {
        return equal_ignoring_case(text, "true");
    }
    if (Json::accept(text)) {
        return parse_json(text);
    }
    const std::string_view digits = text.substr(text.starts_with('+') ? 1 : 0);
    double value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    const bool is_number = error == std::errc{} && end == digits.data() + digits.size() && std::isfinite(value);
    return is_number ? Json(value) : Json(without_any(text, "'\""));
}

}  // namespace

double parse_scalar(const Json& json, const ScalarSpec& spec) {
    if (json.is_null() && (spec.optional || spec.own_default || spec.only_if_given())) {
        return kNone;
    }
    switch (spec.kind) {
        case ScalarKind::kFlag:
            return as_flag(json, spec.name) ? 1 : 0;
        case ScalarKind::kMember:
            return static_cast<double>(index_of_name(spec.name, member_name(json, spec.name), spec.members));
        case ScalarKind::kNumbers:
            return store_numbers(numbers_from(short_list(json, spec.name), 0, spec.name));
        case ScalarKind::kChain:
            return parse_chain(json, spec.name);
        case ScalarKind::kJson:
            // The worker would take an object for a call to make.
            if (holds_object(json)) {
                throw InputError(fmt::format("{} must be a number, a boolean, a string or a list of them, not {}",
                                             spec.name, quote(dump_json(json))));
            }
            // JSON would carry it to the op as None.
            if (holds_non_finite(json)) {
                throw InputError(fmt::format("{} must be finite, not NaN or an infinity", spec.name));
            }
            return store_value({ScalarKind::kJson, dump_json(json)});
        case ScalarKind::kNumber:
            break;
    }
    if (spec.integer) {
        return static_cast<double>(as_integer(json, spec.name, std::numeric_limits<std::int32_t>::min(),
                                              std::numeric_limits<std::uint32_t>::max()));
    }
    const double value = as_number(json, spec.name);
    if (std::abs(value) > kLargestFloat) {
        throw InputError(
            fmt::format("{} must be within {:g} of 0, as a float32 is, not {}", spec.name, kLargestFloat, value));
    }
    return value + 0.0;  // -0 would give a second id to the same vector.
}

double parse_scalar_text(std::string_view text, const ScalarSpec& spec) {
    Json json = word_json(text);
    if (spec.kind == ScalarKind::kNumber && !json.is_number() && !json.is_null()) {
        throw InputError(fmt::format("{} must be a finite number, not {}", spec.name, quote(text)));
    }
    if ((spec.kind == ScalarKind::kNumbers || spec.kind == ScalarKind::kChain) && !json.is_array()) {
        json = Json::array();
        for (const std::string& item : split_at_commas(std::string(without_any(text, "[]() ")))) {
            json.push_back(word_json(without_any(item, " ")));
        }
    }
    return parse_scalar(json, spec);
}

std::string scalar_json(double value, const ScalarSpec& spec) {
    if (std::isnan(value) || spec.kind == ScalarKind::kNumber) {
        return number_json(value, spec.integer);
    }
    if (spec.kind == ScalarKind::kFlag) {
        return value != 0 ? "true" : "false";
    }
    return spec.is_stored() ? stored_value(value).json
                            : fmt::format(R"("{}")", spec.members.at(static_cast<std::size_t>(value)));
}

std::string params_json(const UnaryOp& op, const Scalars& values) {
    std::vector<std::size_t> order(op.scalars.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t slot) { return op.scalars[slot].name; });
    std::string text = "{";
    for (const std::size_t slot : order) {
        if (const ScalarSpec& spec = op.scalars[slot]; !spec.only_if_given() || !std::isnan(values.at(slot))) {
            text.append(text.size() > 1 ? ",\"" : "\"")
                .append(spec.name)
                .append("\":")
                .append(scalar_json(values.at(slot), spec));
        }
    }
    return text + '}';
}

}  // namespace sweep
