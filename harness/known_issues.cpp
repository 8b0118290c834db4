#include "harness/known_issues.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "harness/verdict.h"
#include "results/damage_json.h"
#include "shard_spec/error.h"
#include "sweeps/json_records.h"

namespace sweep {
namespace {

constexpr std::size_t kMaxFileBytes = std::size_t{1} << 20;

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

}  // namespace

KnownIssues::Entry KnownIssues::parse_entry(const Json& json, Condition::Scope scope) {
    if (scope == Condition::Scope::kVector) {
        expect_keys(json, "entry", {"where", "reason", "ticket"});
    } else {
        expect_keys(json, "entry",
                    {"where", "reason", "ticket", "status", "stage", "max_abs_error", "max_ulp_error", "max_wrong"});
    }
    return {.where = {as_text(required_key(json, "an entry", "where"), "where"), scope},
            .label = parse_label(json),
            .status = parse_optional_name<Status>(json, "status"),
            .stage = parse_optional_name<Stage>(json, "stage"),
            .max_abs_error = parse_bound(json, "max_abs_error"),
            .max_ulp_error = parse_bound(json, "max_ulp_error"),
            .max_wrong = parse_bound(json, "max_wrong")};
}

KnownIssues::KnownIssues(const std::filesystem::path& path) {
    const auto take = [&](const Json& entry, std::string_view list) {
        if (list == "skip") {
            skipped_.push_back(parse_entry(entry, Condition::Scope::kVector));
        } else if (list == "expected_failures") {
            expected_.push_back(parse_entry(entry, Condition::Scope::kResult));
        }
    };
    const Json outline = read_json_records(path, take, kMaxFileBytes);
    try {
        expect_keys(outline, "known-issues file", {"skip", "expected_failures"});
        const auto is_entry = [](const Json& item) { return item.is_object(); };
        for (const char* list : {"skip", "expected_failures"}) {
            const Json* items = optional_key(outline, list);
            if (items != nullptr && !(items->is_array() && std::all_of(items->begin(), items->end(), is_entry))) {
                throw InputError(fmt::format("{} must be a list of objects", list));
            }
        }
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", path.string(), error.what()));
    }
}

std::optional<Rejection> KnownIssues::skips(const Vector& vector, const RunFacts& run) const {
    for (const Entry& entry : skipped_) {
        if (entry.where.holds(vector, run)) {
            return Rejection{"user-skip", RuleKind::kPolicy, entry.label};
        }
    }
    return std::nullopt;
}

std::string KnownIssues::Entry::excess(const Result& result) const {
    if (!max_abs_error && !max_ulp_error && !max_wrong) {
        return {};
    }
    const std::optional<Damage> damage = parse_damage(result.damage);
    if (!result.wrong || (damage && (damage->pattern == kMismatchPattern || damage->pattern == kTrespassPattern))) {
        return "it is not an inaccuracy";
    }
    if ((max_abs_error || max_ulp_error) && result.wrong_non_finite > 0) {
        return "a NaN or an infinity is wrong";
    }
    if (max_abs_error && result.max_abs_error > max_abs_error) {
        return fmt::format("the error is above max_abs_error {}", *max_abs_error);
    }
    if (max_ulp_error && result.max_ulp_error > max_ulp_error) {
        return fmt::format("the error is above max_ulp_error {}", *max_ulp_error);
    }
    return max_wrong && result.wrong > max_wrong ? fmt::format("more than max_wrong {} are wrong", *max_wrong) : "";
}

void KnownIssues::apply(const Vector& vector, const RunFacts& run, Result& result) const {
    if (!has_verdict(result.status)) {
        return;
    }
    // An unstable pass is held against the entry by its first attempt.
    Result failure = result;
    if (result.unstable) {
        const Json first = parse_json(result.first_attempt);
        failure = {.status = parse_optional_name<Status>(first, "status").value(),
                   .stage = parse_optional_name<Stage>(first, "stage")};
    }
    std::string warning;
    for (const Entry& entry : expected_) {
        const bool same_way = !is_failure(failure.status) || (entry.status.value_or(failure.status) == failure.status &&
                                                              (!entry.stage || entry.stage == failure.stage));
        if (!same_way || !entry.where.holds(vector, run, result)) {
            continue;
        }
        const std::string excess = is_failure(failure.status) ? entry.excess(failure) : "";
        if (excess.empty()) {
            result.expected = entry.label;
            return;
        }
        warning = fmt::format("worse than the expected failure {}: {}", entry.label, excess);
    }
    if (!warning.empty()) {
        result.warning = warning;
    }
}

}  // namespace sweep
