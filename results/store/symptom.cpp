#include "results/store/symptom.h"

#include <nlohmann/json.hpp>

#include "results/store/damage_json.h"
#include "shard_spec/error.h"
#include "sweeps/json/json_input.h"

namespace sweep {
namespace {

std::string kind_of_damage(const std::string& pattern, std::optional<Blame> blame) {
    if (is_beyond_values(pattern) || pattern == "unwritten") {
        return pattern;
    }
    // Values from the wrong place look shuffled on one shape, and like a wrong edge or stretch of inputs on the next.
    if (blame == Blame::kPlacement) {
        return "values";
    }
    if (pattern == "large-magnitudes") {
        return "input-interval";
    }
    return pattern == "padding" || pattern.starts_with("input-") ? pattern : "values";
}

}  // namespace

std::string message_pattern(std::string_view message) {
    constexpr std::string_view kTwoNumbers = "N, N";
    std::string pattern = mask_numbers(message);
    for (std::size_t at = 0; (at = pattern.find(kTwoNumbers, at)) != std::string::npos;) {
        pattern.erase(at, kTwoNumbers.size() - 1);
    }
    return pattern;
}

// An import may bring any text here. What cannot be read counts as a plain failure.
Result failed_attempt(const Result& result) {
    if (!result.unstable || is_failure(result.status)) {
        return result;
    }
    Result first{.status = Status::kFail, .expected = result.expected, .call_sites = result.call_sites};
    const Json json = Json::parse(result.first_attempt, nullptr, false);
    const auto text = [&](const char* key) {
        return json.is_object() && json.contains(key) && json[key].is_string() ? json[key].get<std::string>() : "";
    };
    first.message = text("message");
    try {
        first.status = parse_name<Status>("status", text("status"));
        first.stage = parse_name<Stage>("stage", text("stage"));
    } catch (const InputError&) {
        first.stage.reset();
    }
    return first;
}

Symptom symptom_of(const Result& result) {
    const Result failure = failed_attempt(result);
    const std::optional<Damage> damage = parse_damage(failure.damage);
    return {failure.status, failure.stage, damage ? kind_of_damage(damage->pattern, failure.blame) : "",
            message_pattern(failure.message)};
}

bool same_symptom(const Symptom& one, const Symptom& other) {
    const auto agree = [](const auto& left, const auto& right) { return !left || !right || left == right; };
    if (!agree(one.status, other.status) || !agree(one.stage, other.stage)) {
        return false;
    }
    if (!one.damage.empty() && !other.damage.empty()) {
        return one.damage == other.damage;
    }
    return one.message.empty() || other.message.empty() || one.message == other.message;
}

}  // namespace sweep
