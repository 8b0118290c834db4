#include "results/conditions/known_issues.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include <cmath>
#include <map>
#include <set>

#include "kernels/ops/catalogue.h"
#include "results/conditions/condition_literals.h"
#include "results/conditions/hazards.h"
#include "results/store/accuracy_json.h"
#include "results/store/damage_json.h"
#include "shard_spec/error.h"
#include "sweeps/json/json_records.h"

namespace sweep {

// The files of known_issues/, embedded by the build.
const std::map<std::string_view, std::string_view>& known_issue_files();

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

const std::string& condition_of(const Json& entry) {
    return as_text(required_key(entry, "an entry", "where"), "where");
}

bool allows(const std::optional<std::vector<std::string>>& names, std::string_view name) {
    return !names ||
           std::ranges::any_of(*names, [&](const std::string& one) { return equal_ignoring_case(one, name); });
}

std::vector<std::string_view> op_names() {
    std::vector<std::string_view> names;
    std::ranges::transform(known_ops(), std::back_inserter(names), &UnaryOp::name);
    return names;
}

// "unknown op 'hardswsh'; did you mean 'hardswish'?"
std::string describe_unknown(std::string_view what, std::string_view text, std::span<const std::string_view> known) {
    try {
        const std::string_view meant = what == "op" ? find_op(text).name : known[index_of_name(what, text, known)];
        return fmt::format("the {} {} must be written {}", what, quote(text), quote(meant));
    } catch (const InputError& error) {
        return error.what();
    }
}

std::string text_of_source(const std::string& source) {
    const std::filesystem::path path(source);
    std::error_code unreadable;
    if (path.has_parent_path() || (exists(path, unreadable) && !is_directory(path, unreadable))) {
        return read_file(path, kMaxKnownIssuesBytes);
    }
    std::vector<std::string_view> names;
    for (const auto& [file, text] : known_issue_files()) {
        names.push_back(file.substr(0, file.rfind('.')));
        if (equal_ignoring_case(source, names.back()) || equal_ignoring_case(source, file)) {
            return std::string(text);
        }
    }
    try {
        throw_unknown("shipped file", path.extension() == ".json" ? path.stem().string() : source, names);
    } catch (const InputError& error) {
        throw InputError(fmt::format("cannot read {}: there is no such file, and it is an {}", source, error.what()));
    }
}

}  // namespace

KnownIssues::Entry KnownIssues::parse_expected(const Json& json) {
    expect_keys(json, "entry",
                {"where", "reason", "ticket", "ops", "status", "stage", "damage", "input_classes", "input_intervals",
                 "max_abs_error", "max_ulp_error", "max_wrong", "non_finite", "max_lost", "blame", "messages", "flaky",
                 "errors_by_input"});
    const Json* flaky = optional_key(json, "flaky");
    Names messages = parse_names(json, "messages");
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

void KnownIssues::warn_of_unknown_names(const Json& entry, const std::string& title) {
    const auto warn = [&](std::string_view what, const std::string& text, std::span<const std::string_view> known) {
        warnings_.push_back(fmt::format("{} names no real {}: {}", title, what, describe_unknown(what, text, known)));
    };
    for (const std::string& text : unmatched_literals(condition_of(entry), "op", op_names())) {
        warn("op", text, op_names());
    }
    for (const std::string& text : parse_names(entry, "ops").value_or(std::vector<std::string>{})) {
        if (std::ranges::none_of(op_names(), [&](std::string_view op) { return equal_ignoring_case(op, text); })) {
            warn("op", text, op_names());
        }
    }
    for (const std::string& text : unmatched_literals(condition_of(entry), "dtype", kNames<DType>)) {
        warn("dtype", text, kNames<DType>);
    }
}

KnownIssues::KnownIssues(const std::vector<std::string>& sources) {
    for (const std::string& source : sources) {
        // A script may pass an empty variable.
        if (!source.empty()) {
            read(source, text_of_source(source));
        }
    }
    // A result keeps only its entry's label, so that must tell whether the entry is flaky.
    for (Entry& entry : expected_) {
        const auto is_namesake = [&](const Entry& other) { return !other.flaky && other.label == entry.label; };
        while (entry.flaky && std::ranges::any_of(expected_, is_namesake)) {
            entry.label += " (flaky)";
        }
    }
}

std::vector<std::string> KnownIssues::notes(const RunFacts& run) const {
    std::vector<std::string> notes;
    for (const File& file : files_) {
        if (!file.target.includes(run.arch, run.runtime)) {
            notes.push_back(fmt::format("{} is for {}, and this run is on {}, so none of its entries applies",
                                        file.name, file.target.describe(),
                                        KnownTarget{run.arch, run.runtime}.describe()));
        }
    }
    notes.insert(notes.end(), warnings_.begin(), warnings_.end());
    return notes;
}

std::string KnownIssues::flaky_labels() const {
    std::set<std::string> labels;
    for (const Entry& entry : expected_) {
        if (entry.flaky) {
            labels.insert(entry.label);
        }
    }
    return labels.empty() ? "" : dump_json(labels);
}

std::string KnownIssues::list_json(const std::vector<Exclusion>& entries) const {
    Json list = Json::array();
    for (const auto& [where, label, file, ops] : entries) {
        const KnownTarget& target = files_[file].target;
        list.push_back({{"where", where},
                        {"reason", label},
                        {"ops", ops.value_or(std::vector<std::string>{})},
                        {"arch", target.arch},
                        {"runtime", target.runtime}});
    }
    return list.empty() ? "" : dump_json(list);
}

KnownIssues KnownIssues::shipped() {
    KnownIssues all;
    for (const auto& [name, text] : known_issue_files()) {
        all.read(std::string(name), text);
    }
    return all;
}

std::string shipped_hazards() {
    return KnownIssues::shipped().hazards();
}

bool KnownIssues::speaks_of(const RunFacts& run) const {
    return std::ranges::any_of(files_, [&](const File& file) { return file.target.includes(run.arch, run.runtime); });
}

bool KnownIssues::holds_for(std::size_t file, const RunFacts& run) const {
    return files_[file].target.includes(run.arch, run.runtime);
}

void KnownIssues::read(const std::string& name, std::string_view text) {
    const std::size_t earlier_warnings = warnings_.size();
    // Only to refuse a bad one here, where its line is known.
    ConditionList skip_conditions(Condition::Scope::kVector);
    const auto take = [&](const Json& entry, const RecordPlace& place) {
        const std::string_view list = place.keys.front();
        fingerprint_ = id_text(vector_id(fmt::format("{} {} {}", fingerprint_, list, dump_json(entry))));
        if (list == "skip") {
            expect_keys(entry, "entry", {"where", "reason", "ticket"});
            skip_conditions.add(condition_of(entry));
            skips_.push_back({condition_of(entry), parse_label(entry), files_.size()});
            if (speaks_of_hang(skips_.back().label)) {
                hazards_.push_back(skips_.back());
            }
            warn_of_unknown_names(entry, fmt::format("{}: the skip {}", name, quote(skips_.back().label)));
        } else if (list == "expected_failures") {
            expected_.push_back(parse_expected(entry));
            expected_.back().file = files_.size();
            expected_conditions_.add(condition_of(entry));
            if (condition_of(entry).find("message") != std::string::npos) {
                undecided_conditions_.add(fmt::format("({}\n) IS NULL", condition_of(entry)));
                undecided_entries_.push_back(expected_.size() - 1);
            }
            if (expects_hazard(entry)) {
                hazards_.push_back({condition_of(entry), expected_.back().label, files_.size(), expected_.back().ops});
            }
            warn_of_unknown_names(entry,
                                  fmt::format("{}: the expected failure {}", name, quote(expected_.back().label)));
        }
    };
    const Json outline = parse_json_records(text, name, take);
    try {
        expect_keys(outline, "known-issues file", {"target", "skip", "expected_failures"});
        files_.push_back({name, parse_known_target(outline)});
        if (const std::string target = files_.back().target.describe(); !target.empty()) {
            fingerprint_ = id_text(vector_id(fmt::format("{} target {}", fingerprint_, target)));
        }
        const auto is_entry = [](const Json& item) { return item.is_object(); };
        for (const char* list : {"skip", "expected_failures"}) {
            const Json* items = optional_key(outline, list);
            if (items != nullptr && !(items->is_array() && std::all_of(items->begin(), items->end(), is_entry))) {
                throw InputError(fmt::format("{} must be a list of objects", list));
            }
        }
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", name, error.what()));
    }
    constexpr std::size_t kMostWarnings = 20;
    if (const std::size_t count = warnings_.size() - earlier_warnings; count > kMostWarnings + 1) {
        warnings_.resize(earlier_warnings + kMostWarnings);
        warnings_.push_back(fmt::format("{}: {} more names are of no real op or dtype", name, count - kMostWarnings));
    }
}

std::string KnownIssues::Entry::excess_in_kind(const Result& result, const std::optional<Damage>& seen) const {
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

std::string KnownIssues::Entry::excess_by_input(const Result& result) const {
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

std::string KnownIssues::Entry::excess_in_size(const Result& result, const std::optional<Damage>& seen,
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

std::optional<std::vector<Interval>> KnownIssues::Entry::wrong_finite_inputs() const {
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

std::vector<Expectation> KnownIssues::expectations(const Vector& vector, const RunFacts& run) const {
    std::vector<Expectation> met;
    const auto add = [&](const Entry& entry, bool is_certain) {
        if (holds_for(entry.file, run) && allows(entry.ops, vector.op->name)) {
            met.push_back({entry.label, is_certain, entry.wrong_finite_inputs()});
        }
    };
    const Result failure{.status = Status::kFail};
    for (const std::size_t index : expected_conditions_.holding(vector, run, failure)) {
        add(expected_[index], true);
    }
    for (const std::size_t index : undecided_conditions_.holding(vector, run, failure)) {
        add(expected_[undecided_entries_[index]], false);
    }
    return met;
}

void KnownIssues::apply(const Vector& vector, const RunFacts& run, Result& result) const {
    if (!has_verdict(result.status)) {
        return;
    }
    std::vector<std::size_t> holding = expected_conditions_.holding(vector, run, result);
    std::erase_if(holding, [&](std::size_t index) { return !holds_for(expected_[index].file, run); });
    // A flaky entry excuses more, so it must not be hidden by another.
    std::ranges::stable_partition(holding, [&](std::size_t index) { return expected_[index].flaky; });
    if (holding.empty()) {
        return;
    }
    const Result failure = failed_attempt(result);
    std::string warning;
    const std::optional<Damage> damage = parse_damage(failure.damage);
    for (const std::size_t index : holding) {
        const Entry& entry = expected_[index];
        const bool same_way = !is_failure(failure.status) || same_symptom(entry.way, symptom_of(failure));
        if (!same_way || !allows(entry.ops, vector.op->name)) {
            continue;
        }
        std::string excess;
        if (is_failure(failure.status)) {
            excess = entry.excess_in_kind(failure, damage);
            excess = excess.empty() ? entry.excess_in_size(failure, damage, vector) : excess;
        }
        if (excess.empty()) {
            result.expected = entry.label;
            return;
        }
        warning = fmt::format("worse than the expected failure {}: {}", entry.label, excess);
    }
    if (!warning.empty()) {
        result.warning = result.warning.empty() ? warning : warning + "; " + result.warning;
    }
}

}  // namespace sweep
