#include "results/conditions/known_issues.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "kernels/ops/catalogue.h"
#include "results/conditions/condition_literals.h"
#include "results/conditions/hazards.h"
#include "shard_spec/error.h"
#include "sweeps/json/json_records.h"

namespace sweep {

// The files of known_issues/, embedded by the build.
const std::map<std::string_view, std::string_view>& known_issue_files();

namespace {

const std::string& condition_of(const Json& entry) {
    return as_text(required_key(entry, "an entry", "where"), "where");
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

void KnownIssues::warn_of_unknown_names(const Exclusion& entry, const std::string& title) {
    const auto warn = [&](std::string_view what, const std::string& text, std::span<const std::string_view> known) {
        warnings_.push_back(fmt::format("{} names no real {}: {}", title, what, describe_unknown(what, text, known)));
    };
    for (const std::string& text : unmatched_literals(entry.where, "op", op_names())) {
        warn("op", text, op_names());
    }
    for (const std::string& text : entry.ops.value_or(std::vector<std::string>{})) {
        if (std::ranges::none_of(op_names(), [&](std::string_view op) { return equal_ignoring_case(op, text); })) {
            warn("op", text, op_names());
        }
    }
    for (const std::string& text : unmatched_literals(entry.where, "dtype", kNames<DType>)) {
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
    for (ExpectedFailure& entry : expected_) {
        const auto is_namesake = [&](const ExpectedFailure& other) {
            return !other.flaky && other.label == entry.label;
        };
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
    for (const ExpectedFailure& entry : expected_) {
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
            warn_of_unknown_names(skips_.back(), fmt::format("{}: the skip {}", name, quote(skips_.back().label)));
        } else if (list == "expected_failures") {
            expected_.push_back(parse_expected_failure(entry));
            expected_.back().file = files_.size();
            expected_conditions_.add(condition_of(entry));
            if (condition_of(entry).find("message") != std::string::npos) {
                undecided_conditions_.add(fmt::format("({}\n) IS NULL", condition_of(entry)));
                undecided_entries_.push_back(expected_.size() - 1);
            }
            const Exclusion named{condition_of(entry), expected_.back().label, files_.size(), expected_.back().ops};
            if (expects_hazard(entry)) {
                hazards_.push_back(named);
            }
            warn_of_unknown_names(named, fmt::format("{}: the expected failure {}", name, quote(named.label)));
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

std::vector<Expectation> KnownIssues::expectations(const Vector& vector, const RunFacts& run) const {
    std::vector<Expectation> met;
    const auto add = [&](const ExpectedFailure& entry, bool is_certain) {
        if (holds_for(entry.file, run) && entry.names_op(*vector.op)) {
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
    for (const std::size_t index : holding) {
        const ExpectedFailure& entry = expected_[index];
        const bool same_way = !is_failure(failure.status) || same_symptom(entry.way, symptom_of(failure));
        if (!same_way || !entry.names_op(*vector.op)) {
            continue;
        }
        const std::string excess = is_failure(failure.status) ? entry.excess_of(vector, failure) : "";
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
