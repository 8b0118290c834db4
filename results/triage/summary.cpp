#include "results/triage/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace sweep::mining {
namespace {

using Failures = std::vector<const Failure*>;

// Each vector sees only the inputs that it drew, so stretches that nearly touch are one.
std::vector<Interval> merged(std::vector<Interval> intervals) {
    std::ranges::sort(intervals, {}, &Interval::low);
    std::vector<Interval> result;
    for (const Interval& next : intervals) {
        if (!result.empty() && next.low - result.back().high <= 0.02 * std::abs(next.low)) {
            result.back().high = std::max(result.back().high, next.high);
        } else {
            result.push_back(next);
        }
    }
    return result;
}

// The inputs that a tenth of the failures or more found wrong. A second fault widens the intervals of a few.
std::vector<Interval> agreed_intervals(const Failures& failures) {
    // An interval's start sorts before another's end at the same value.
    std::vector<std::pair<double, bool>> edges;
    for (const Failure* failure : failures) {
        for (const auto& [low, high] : failure->damage.value().intervals) {
            edges.insert(edges.end(), {{low, false}, {high, true}});
        }
    }
    std::ranges::sort(edges);
    // Vectors that step through a dtype differ in their scalars, and each is right about its own.
    const std::int64_t enough = failures[0]->stimulus.covers_dtype() ? 1 : std::ssize(failures) / 10 + 1;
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
    return merged(std::move(intervals));
}

std::string describe_intervals(const std::vector<Interval>& intervals) {
    constexpr std::size_t kMostNamed = 4;
    std::vector<std::string> spans;
    for (const auto& [low, high] : std::span(intervals).first(std::min(kMostNamed, intervals.size()))) {
        spans.push_back(fmt::format("[{:.4g}, {:.4g}]", low, high));
    }
    return fmt::format("inputs in {}{}", fmt::join(spans, ", "), intervals.size() > kMostNamed ? ", ..." : "");
}

// What follows the colon in the damage's words, if nearly all agree on it: "always 0".
std::string shared_values(const Failures& failures) {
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
const Failure& example_of(const Failures& failures) {
    constexpr std::int64_t kTelling = 2048;
    std::map<std::string, Failures> by_words;
    for (const Failure* failure : failures) {
        by_words[failure->damage ? mask_numbers(failure->damage->words) : ""].push_back(failure);
    }
    const Failures& usual =
        std::ranges::max_element(by_words, {}, [](const auto& entry) { return entry.second.size(); })->second;
    // A large one needs the fewest earlier vectors to run out of memory.
    if (usual[0]->signature.status == Status::kOutOfMemory) {
        return **std::ranges::max_element(usual, {}, &Failure::elements);
    }
    return **std::ranges::min_element(
        usual, {}, [](const Failure* failure) { return std::pair(failure->elements < kTelling, failure->elements); });
}

// One vector's classes and intervals are a sample of the cause's.
void gather_inputs(const Failures& failures, FailureGroup& group) {
    std::map<std::string, Failures> by_op;
    Failures by_interval;
    std::set<std::string> classes;
    for (const Failure* failure : failures) {
        const std::string& pattern = failure->signature.pattern;
        if (failure->damage && (pattern.starts_with("input-") || pattern == "large-magnitudes")) {
            classes.insert(failure->damage->classes.begin(), failure->damage->classes.end());
        }
        if (failure->damage && pattern == "large-magnitudes") {
            std::ranges::copy(failure->damage->intervals, std::back_inserter(group.intervals));
        }
        if (pattern == "input-interval") {
            by_op[failure->op].push_back(failure);
            by_interval.push_back(failure);
        }
    }
    for (const auto& [op, own] : by_op) {
        std::ranges::copy(agreed_intervals(own), std::back_inserter(group.intervals));
    }
    group.classes.assign(classes.begin(), classes.end());
    group.intervals = merged(std::move(group.intervals));
    if (group.pattern == "input-class") {
        classes.erase("normal");
        group.damage = fmt::format("inputs of class {}", fmt::join(classes, ", "));
    }
    if (group.pattern != "input-interval") {
        return;
    }
    constexpr std::size_t kMostOpsApart = 3;
    std::vector<std::string> parts;
    std::set<std::string> different;
    for (const auto& [op, own] : by_op) {
        const std::string words = describe_intervals(agreed_intervals(own)) + shared_values(own);
        different.insert(words);
        parts.push_back(fmt::format("for {}, {}", op, words));
    }
    group.damage = different.size() > 1 && parts.size() <= kMostOpsApart
                       ? fmt::format("{}", fmt::join(parts, "; "))
                       : describe_intervals(group.intervals) + shared_values(by_interval);
    classes.erase("normal");
    if (!classes.empty()) {
        group.damage += fmt::format("; also inputs of class {}", fmt::join(classes, ", "));
    }
}

std::vector<std::string> other_outcomes(const std::map<Signature, Failures>& by_signature, Status usual) {
    std::map<Status, Failures> by_status;
    for (const auto& [signature, failures] : by_signature) {
        std::ranges::copy(failures, std::back_inserter(by_status[signature.status]));
    }
    by_status.erase(usual);
    std::vector<std::string> outcomes;
    for (const auto& [status, failures] : by_status) {
        const Failure& example = example_of(failures);
        const std::string& look = example.damage ? example.damage->words : example.message;
        outcomes.push_back(fmt::format("{} {}{}{}", failures.size(),
                                       describe_outcome({status, example.signature.stage}), look.empty() ? "" : ": ",
                                       look));
    }
    return outcomes;
}

}  // namespace

FailureGroup summarise(const Failures& failures) {
    std::map<Signature, Failures> by_signature;
    std::set<std::string> ops;
    FailureGroup group;
    for (const Failure* failure : failures) {
        if (failure->key != 0) {
            by_signature[failure->signature].push_back(failure);
            ops.insert(failure->op);
            group.members.push_back(failure->key);
        }
    }
    const auto& [signature, usual] =
        *std::ranges::max_element(by_signature, {}, [](const auto& entry) { return entry.second.size(); });
    const Failure& example = example_of(usual);
    group.status = signature.status;
    group.stage = signature.stage;
    group.expected = signature.expected;
    group.pattern = signature.pattern;
    group.message = example.message;
    group.damage = example.damage ? example.damage->words : "";
    group.example = example.id;
    group.ops.assign(ops.begin(), ops.end());
    group.unlike = std::ssize(group.members) - std::ssize(usual);
    group.blame = example.blame;
    group.other_outcomes = other_outcomes(by_signature, signature.status);
    gather_inputs(failures, group);
    return group;
}

}  // namespace sweep::mining
