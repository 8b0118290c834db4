#include "results/conditions/hazards.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <nlohmann/json.hpp>

#include "results/conditions/known_target.h"
#include "results/store/damage_json.h"
#include "shard_spec/error.h"

namespace sweep {
namespace {

std::vector<std::string> texts_under(const Json& entry, const char* key) {
    const Json* value = optional_key(entry, key);
    if (value == nullptr) {
        return {};
    }
    return value->is_array() ? value->get<std::vector<std::string>>() : std::vector{value->get<std::string>()};
}

bool has_name(const std::vector<std::string>& names, std::string_view name) {
    return std::ranges::any_of(names, [&](const std::string& one) { return equal_ignoring_case(one, name); });
}

// Before a vector runs, the columns of its result are unknown, so a condition on them holds unless the rest is false.
std::string before_running(const std::string& where) {
    try {
        const Condition on_vector(where, Condition::Scope::kVector);
        return where;
    } catch (const InputError&) {
        return fmt::format("({}\n) IS NOT 0", where);
    }
}

}  // namespace

bool is_hazard(const Result& result, std::string_view platform) {
    const std::optional<Damage> damage = parse_damage(result.damage);
    return result.status == Status::kTimeout || (result.status == Status::kCrash && platform == "simulator") ||
           (damage && damage->pattern == kTrespassPattern);
}

bool expects_hazard(const Json& entry) {
    const std::vector<std::string> status = texts_under(entry, "status");
    const std::string where = entry.at("where");
    if (has_name(status, "timeout") || has_name(texts_under(entry, "damage"), kTrespassPattern) ||
        (status.empty() && where.find("'timeout'") != std::string::npos)) {
        return true;
    }
    // A crash is taken for a stray access if it has a simulator's words or, with no words, comes of the op's kernels.
    const std::vector<std::string> messages = texts_under(entry, "messages");
    const auto is_stop = [](const std::string& message) { return message.find("ERROR: ") != std::string::npos; };
    const bool of_kernels =
        has_name(texts_under(entry, "stage"), "op") || has_name(texts_under(entry, "blame"), "placement");
    return has_name(status, "crash") && (messages.empty() ? of_kernels : std::ranges::any_of(messages, is_stop));
}

bool speaks_of_hang(std::string_view reason) {
    for (std::size_t at = 0; at < reason.size(); ++at) {
        const auto starts_here = [&](std::string_view stem) {
            return equal_ignoring_case(reason.substr(at, stem.size()), stem);
        };
        const bool starts_word = at == 0 || std::isalpha(static_cast<unsigned char>(reason[at - 1])) == 0;
        if (starts_word && std::ranges::any_of(std::array{"hang", "hung", "wedg"}, starts_here)) {
            return true;
        }
    }
    return false;
}

Exclusions::Exclusions(const std::vector<std::string>& texts, RunFacts run) : run_(std::move(run)) {
    for (const std::string& text : texts) {
        for (const Json& entry : text.empty() ? Json::array() : parse_json(text)) {
            if (KnownTarget{entry.at("arch"), entry.at("runtime")}.includes(run_.arch, run_.runtime)) {
                conditions_.add(before_running(entry.at("where")));
                entries_.push_back({entry.at("reason"), texts_under(entry, "ops")});
            }
        }
    }
}

std::optional<std::string> Exclusions::reason_for(const Vector& vector) const {
    constexpr std::array kEndings{Status::kTimeout, Status::kCrash, Status::kFail};
    for (const Status status : std::span(kEndings).first(entries_.empty() ? 0 : conditions_.reads("status") ? 3 : 1)) {
        for (const std::size_t index : conditions_.holding(vector, run_, {.status = status})) {
            if (const Entry& entry = entries_[index]; entry.ops.empty() || has_name(entry.ops, vector.op->name)) {
                return entry.reason;
            }
        }
    }
    return std::nullopt;
}

}  // namespace sweep
