#include "results/conditions/expected_failure.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "results/store/accuracy_json.h"
#include "results/store/damage_json.h"
#include "shard_spec/error.h"

namespace sweep {
namespace {

std::optional<double> parse_bound(const Json& entry, const char* key) {
    const Json* value = optional_key(entry, key);
    if (value != nullptr && as_number(*value, key) < 0) {
        throw InputError(fmt::format("{} must not be negative", key));
    }
    return value == nullptr ? std::nullopt : std::optional(as_number(*value, key));
}

template <typename Enum>
std::optional<Enum> parse_optional_name(const Json& entry, const char* key) {
    const Json* value = optional_key(entry, key);
    return value == nullptr ? std::nullopt : std::optional(parse_name<Enum>(key, as_text(*value, key)));
}

std::optional<std::vector<std::string>> parse_names(const Json& entry, const char* key) {
    const Json* list = optional_key(entry, key);
    if (list == nullptr) {
        return std::nullopt;
    }
    std::vector<std::string> names;
    for (const Json& name : as_array(*list, key)) {
        names.push_back(as_text(name, key));
    }
    return names;
}

std::optional<std::vector<Interval>> parse_intervals(const Json& entry, const char* key) {
    const Json* list = optional_key(entry, key);
    if (list == nullptr) {
        return std::nullopt;
    }
    std::vector<Interval> intervals;
    for (const Json& ends : as_array(*list, key)) {
        if (!ends.is_array() || ends.size() != 2 || as_number(ends[0], key) > as_number(ends[1], key)) {
            throw InputError(fmt::format("each of {} must be [low, high], not {}", key, quote(dump_json(ends))));
        }
        intervals.push_back({as_number(ends[0], key), as_number(ends[1], key)});
    }
    return intervals;
}

std::optional<std::vector<ErrorBand>> parse_error_bounds(const Json& entry) {
    constexpr const char* kKey = "errors_by_input";
    const Json* list = optional_key(entry, kKey);
    if (list == nullptr) {
        return std::nullopt;
    }
    std::vector<ErrorBand> bounds;
    for (const Json& row : as_array(*list, kKey)) {
        if (!row.is_array() || row.size() != 4 || as_number(row[0], kKey) > as_number(row[1], kKey)) {
            throw InputError(
                fmt::format("each of {} must be [low, high, ULPs, wrong], not {}", kKey, quote(dump_json(row))));
        }
        bounds.push_back({.inputs = {as_number(row[0], kKey), as_number(row[1], kKey)},
                          .max_ulp_error = as_number(row[2], kKey),
                          .wrong = as_integer(row[3], kKey, 0, std::int64_t{1} << 40)});
    }
    return bounds;
}

bool allows(const std::optional<std::vector<std::string>>& names, std::string_view name) {
    return !names ||
           std::ranges::any_of(*names, [&](const std::string& one) { return equal_ignoring_case(one, name); });
}

}  // namespace

std::string parse_label(const Json& entry) {
    const std::string& reason = as_text(required_key(entry, "an entry", "reason"), "reason");
    if (reason.empty()) {
        throw InputError("the reason is empty");
    }
    const Json* ticket = optional_key(entry, "ticket");
    std::string name;
    if (ticket != nullptr) {
        name = ticket->is_number_integer() ? ticket->dump() : as_text(*ticket, "ticket");
    }
    return name.empty() ? reason : fmt::format("{} ({})", reason, name);
}

ExpectedFailure parse_expected_failure(const Json& json) {
    expect_keys(json, "entry",
                {"where", "reason", "ticket", "ops", "status", "stage", "damage", "input_classes", "input_intervals",
                 "max_abs_error", "max_ulp_error", "max_wrong", "non_finite", "max_lost", "blame", "messages", "flaky",
                 "errors_by_input"});
    const Json* flaky = optional_key(json, "flaky");
    ExpectedFailure::Names messages = parse_names(json, "messages");
    if (messages) {
        std::ranges::transform(*messages, messages->begin(), message_pattern);
    }
    const Json* non_finite = optional_key(json, "non_finite");
    return {.label = parse_label(json),
            .ops = parse_names(json, "ops"),
            .way = {parse_optional_name<Status>(json, "status"), parse_optional_name<Stage>(json, "stage")},
            .blame = parse_optional_name<Blame>(json, "blame"),
            .messages = std::move(messages),
            .damage = parse_names(json, "damage"),
            .input_classes = parse_names(json, "input_classes"),
            .input_intervals = parse_intervals(json, "input_intervals"),
            .max_abs_error = parse_bound(json, "max_abs_error"),
            .max_ulp_error = parse_bound(json, "max_ulp_error"),
            .max_wrong = parse_bound(json, "max_wrong"),
            .max_lost = parse_bound(json, "max_lost"),
            .errors_by_input = parse_error_bounds(json),
            .non_finite = non_finite != nullptr && as_flag(*non_finite, "non_finite"),
            .flaky = flaky != nullptr && as_flag(*flaky, "flaky")};
}

bool ExpectedFailure::names_op(const UnaryOp& op) const {
    return allows(ops, op.name);
}

std::string ExpectedFailure::excess_of(const Vector& vector, const Result& failure) const {
    const std::optional<Damage> seen = parse_damage(failure.damage);
    const std::string excess = excess_in_kind(failure, seen);
    return excess.empty() ? excess_in_size(failure, seen, vector) : excess;
}

std::string ExpectedFailure::excess_in_kind(const Result& result, const std::optional<Damage>& seen) const {
    if (blame && result.blame != blame) {
        return fmt::format("the blame is {}, not {}", result.blame ? name_of(*result.blame) : "unknown",
                           name_of(*blame));
    }
    if (!allows(messages, symptom_of(result).message)) {
        return "it has another message";
    }
    const std::vector<std::string> names = damage_names(seen);
    if (std::ranges::none_of(names, [&](const std::string& name) { return allows(damage, name); })) {
        return "the damage is " + names.front();
    }
    if (!input_classes && !input_intervals) {
        return {};
    }
    if (!damage && (!seen || is_beyond_values(seen->pattern))) {
        return "it is not an inaccuracy";
    }
    for (const std::string& name : seen ? seen->classes : std::vector<std::string>{}) {
        if (!allows(input_classes, name)) {
            return fmt::format("inputs of class {} are wrong", name);
        }
    }
    for (const Interval& wrong : input_intervals ? wrong_inputs(seen, result.worst) : std::vector<Interval>{}) {
        const auto holds = [&](const Interval& known) {
            return known.contains(wrong.low) && known.contains(wrong.high);
        };
        if (std::ranges::none_of(*input_intervals, holds)) {
            return "inputs outside input_intervals are wrong";
        }
    }
    return {};
}

std::string ExpectedFailure::excess_by_input(const Result& result) const {
    std::vector<ErrorBand> left = errors_by_input.value();
    for (const ErrorBand& band : parse_error_curve(result.error_curve)) {
        const auto bound = std::ranges::find_if(left, [&](const ErrorBand& one) {
            return one.inputs.contains(band.inputs.low) && one.inputs.contains(band.inputs.high);
        });
        if (band.wrong > 0 &&
            (bound == left.end() || band.max_ulp_error > bound->max_ulp_error || (bound->wrong -= band.wrong) < 0)) {
            return fmt::format("inputs from {} to {} are past errors_by_input", band.inputs.low, band.inputs.high);
        }
    }
    return {};
}

std::string ExpectedFailure::excess_in_size(const Result& result, const std::optional<Damage>& seen,
                                            const Vector& vector) const {
    if (std::string excess = errors_by_input ? excess_by_input(result) : ""; !excess.empty()) {
        return excess;
    }
    if (!max_abs_error && !max_ulp_error && !max_wrong && !max_lost) {
        return {};
    }
    if (!damage && (!result.wrong || (seen && is_beyond_values(seen->pattern)))) {
        return "it is not an inaccuracy";
    }
    if ((max_abs_error || max_ulp_error) && !non_finite && result.wrong_non_finite > 0) {
        return "a NaN or an infinity is wrong";
    }
    if (max_abs_error && result.max_abs_error > max_abs_error) {
        return fmt::format("the error is above max_abs_error {}", *max_abs_error);
    }
    // A bound on float32 may have been measured against the nearest float to the true value, in whole ULPs.
    const double error = result.max_ulp_error.value_or(0);
    const bool is_float32 = vector.dtype == DType::kFloat32 && vector.result_dtype() == DType::kFloat32;
    if (max_ulp_error && std::min(error, is_float32 ? std::ceil(error - 0.5) : error) > max_ulp_error) {
        return fmt::format("the error is above max_ulp_error {}", *max_ulp_error);
    }
    if (max_lost && result.lost > max_lost) {
        return fmt::format("more than max_lost {} are lost", *max_lost);
    }
    // A result's largest error leaves out what is lost, but a 0 is at least this far from a normal number.
    const bool has_lost_zeros = result.lost > result.wrong_non_finite.value_or(0);
    if (!max_lost && max_ulp_error && has_lost_zeros && *max_ulp_error < std::ldexp(1.0, fraction_bits(vector.dtype))) {
        return "results are lost, and it has no max_lost";
    }
    return max_wrong && result.wrong > max_wrong ? fmt::format("more than max_wrong {} are wrong", *max_wrong) : "";
}

std::optional<std::vector<Interval>> ExpectedFailure::wrong_finite_inputs() const {
    const bool has_normal = allows(input_classes, "normal");
    if (has_normal && !input_intervals && !errors_by_input) {
        return std::nullopt;
    }
    std::vector<Interval> wrong;
    if (input_classes && allows(input_classes, "+0")) {
        wrong.push_back({0, 0});
    }
    if (!has_normal) {
        return wrong;
    }
    // Each of the two bounds holds all the wrong inputs.
    for (const Interval& inputs : input_intervals.value_or(std::vector{Interval{}})) {
        for (const ErrorBand& band :
             errors_by_input.value_or(std::vector{ErrorBand{.inputs = Interval{}, .wrong = 1}})) {
            const Interval both{std::max(inputs.low, band.inputs.low), std::min(inputs.high, band.inputs.high)};
            if (band.wrong > 0 && both.low <= both.high) {
                wrong.push_back(both);
            }
        }
    }
    return wrong;
}

}  // namespace sweep
