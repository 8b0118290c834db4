#include "results/triage/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "results/reports/accuracy_report.h"
#include "results/store/call_sites_json.h"
#include "results/store/damage_json.h"
#include "sweeps/import/call_sites.h"

namespace sweep {
namespace {

// Each vector sees only the inputs that it drew, so stretches that nearly touch are one.
constexpr double kNearlyTouching = 0.02;

// The inputs that a tenth of the failures or more found wrong. A second fault widens the intervals of a few.
std::vector<Interval> agreed_intervals(const Members& failures) {
    // An interval's start sorts before another's end at the same value.
    std::vector<std::pair<double, bool>> edges;
    for (const Failure* failure : failures) {
        for (const auto& [low, high] : failure->damage.value().intervals) {
            edges.insert(edges.end(), {{low, false}, {high, true}});
        }
    }
    std::ranges::sort(edges);
    // Vectors that step through a dtype differ in their scalars, and each is right about its own.
    const std::int64_t enough = failures[0]->vector.stimulus.covers_dtype() ? 1 : std::ssize(failures) / 10 + 1;
    std::vector<Interval> intervals;
    std::int64_t depth = 0;
    for (const auto& [value, is_end] : edges) {
        if (!is_end && ++depth == enough) {
            intervals.push_back({value, value});
        } else if (is_end && depth-- == enough) {
            intervals.back().high = value;
        }
    }
    if (intervals.empty()) {
        return failures[0]->damage.value().intervals;
    }
    return merged(std::move(intervals), kNearlyTouching);
}

// With the digits of the finest dtype among the failures.
std::string describe_intervals(const std::vector<Interval>& intervals, const Members& failures) {
    const Failure& finest = **std::ranges::max_element(
        failures, {}, [](const Failure* failure) { return fraction_bits(failure->vector.dtype); });
    return "inputs in " + describe_inputs(intervals, finest.vector.dtype);
}

// What follows the colon in the damage's words, if nearly all agree on it: "always 0".
std::string shared_values(const Members& failures) {
    std::map<std::string, std::size_t> counts;
    for (const Failure* failure : failures) {
        const std::string& words = failure->damage.value().words;
        std::string values = words.substr(std::min(words.size(), words.find(':')));
        if (++counts[values] * 10 > failures.size() * 7) {
            return values;
        }
    }
    return "";
}

// A small one of those whose damage is told in the most usual words, but with enough elements to show the pattern.
const Failure& example_of(const Members& failures) {
    constexpr std::int64_t kTelling = 2048;
    std::map<std::string, Members> by_words;
    for (const Failure* failure : failures) {
        by_words[failure->damage ? mask_numbers(failure->damage->words) : ""].push_back(failure);
    }
    const Members& usual =
        std::ranges::max_element(by_words, {}, [](const auto& entry) { return entry.second.size(); })->second;
    const auto elements = [](const Failure* failure) { return failure->vector.shape.elements(); };
    // A large one needs the fewest earlier vectors to run out of memory.
    if (usual[0]->result.status == Status::kOutOfMemory) {
        return **std::ranges::max_element(usual, {}, elements);
    }
    return **std::ranges::min_element(
        usual, {}, [&](const Failure* failure) { return std::pair(elements(failure) < kTelling, elements(failure)); });
}

// One vector's classes and intervals are a sample of the cause's.
void gather_inputs(const Members& failures, FailureGroup& group) {
    std::map<std::string, Members> by_op;
    Members by_interval;
    std::set<std::string> classes;
    for (const Failure* failure : failures) {
        const std::string pattern = failure->pattern();
        if (failure->damage && (pattern.starts_with("input-") || pattern == "large-magnitudes")) {
            classes.insert(failure->damage->classes.begin(), failure->damage->classes.end());
        }
        if (failure->damage && pattern == "large-magnitudes") {
            std::ranges::copy(failure->damage->intervals, std::back_inserter(group.intervals));
        }
        if (pattern == "input-interval" && !failure->damage.value().intervals.empty()) {
            by_op[failure->op()].push_back(failure);
            by_interval.push_back(failure);
        }
    }
    for (const auto& [op, own] : by_op) {
        std::ranges::copy(agreed_intervals(own), std::back_inserter(group.intervals));
    }
    group.classes.assign(classes.begin(), classes.end());
    group.intervals = merged(std::move(group.intervals), kNearlyTouching);
    if (group.pattern == "input-class") {
        classes.erase("normal");
        group.damage = fmt::format("inputs of class {}", fmt::join(classes, ", "));
    }
    if (group.pattern != "input-interval" || by_interval.empty()) {
        return;
    }
    constexpr std::size_t kMostOpsApart = 3;
    std::vector<std::string> parts;
    std::set<std::string> different;
    for (const auto& [op, own] : by_op) {
        const std::string words = describe_intervals(agreed_intervals(own), own) + shared_values(own);
        different.insert(words);
        parts.push_back(fmt::format("for {}, {}", op, words));
    }
    group.damage = different.size() > 1 && parts.size() <= kMostOpsApart
                       ? fmt::format("{}", fmt::join(parts, "; "))
                       : describe_intervals(group.intervals, by_interval) + shared_values(by_interval);
    classes.erase("normal");
    if (!classes.empty()) {
        group.damage += fmt::format("; also inputs of class {}", fmt::join(classes, ", "));
    }
}

// A wrong output's message goes on to figures, places and values that no two vectors share.
std::string shared_message(const Failure& failure) {
    constexpr std::size_t kLongest = 300;
    const std::string& message = failure.symptom.message;
    const bool only_values = failure.damage && !is_beyond_values(failure.pattern());
    return message.substr(0, only_values ? std::min(message.find_first_of("(,;"), kLongest) : kLongest);
}

std::vector<std::string> other_outcomes(const Members& failures, Status usual) {
    std::map<Status, Members> by_status;
    for (const Failure* failure : failures) {
        by_status[failure->result.status].push_back(failure);
    }
    by_status.erase(usual);
    std::vector<std::string> outcomes;
    for (const auto& [status, own] : by_status) {
        const Failure& example = example_of(own);
        const std::string look = example.damage ? example.damage->words : shared_message(example);
        outcomes.push_back(fmt::format("{} {}{}{}", own.size(), describe_outcome(status, example.result.stage),
                                       look.empty() ? "" : ": ", look));
    }
    return outcomes;
}

}  // namespace

std::vector<Interval> merged(std::vector<Interval> intervals, double gap) {
    std::ranges::sort(intervals, {}, &Interval::low);
    std::vector<Interval> result;
    for (const Interval& next : intervals) {
        if (result.empty() || next.low > result.back().high + (gap > 0 ? gap * std::abs(next.low) : 0)) {
            result.push_back(next);
        }
        result.back().high = std::max(result.back().high, next.high);
    }
    return result;
}

FailureGroup summarise(const Members& failures) {
    std::map<std::pair<Symptom, std::string>, Members> by_look;
    std::set<std::string> ops;
    FailureGroup group;
    for (const Failure* failure : failures) {
        by_look[{failure->symptom, failure->pattern()}].push_back(failure);
        ops.insert(failure->op());
        group.members.push_back(failure->key);
        add_call_sites(group.call_sites, call_sites_of(failure->result));
    }
    const Members& usual =
        std::ranges::max_element(by_look, {}, [](const auto& entry) { return entry.second.size(); })->second;
    const Failure& example = example_of(usual);
    group.status = example.result.status;
    group.stage = example.result.stage;
    group.expected = example.result.expected;
    group.blame = example.result.blame;
    group.pattern = example.pattern();
    group.message = shared_message(example);
    group.message.erase(group.message.find_last_not_of(' ') + 1);
    group.damage = example.damage ? example.damage->words : "";
    group.example = example.id;
    group.ops.assign(ops.begin(), ops.end());
    group.unlike = std::ssize(failures) - std::ssize(usual);
    group.other_outcomes = other_outcomes(failures, group.status);
    gather_inputs(failures, group);
    return group;
}

}  // namespace sweep
