#include "results/triage/summary.h"

#include <fmt/format.h>

#include <set>

#include "results/reports/accuracy_report.h"
#include "results/store/call_sites_json.h"
#include "results/store/damage_json.h"
#include "sweeps/import/call_sites.h"

namespace sweep {
namespace {

// The inputs that a tenth of one op's failures or more found wrong. A second fault widens the intervals of a few.
std::vector<Interval> agreed_intervals(const Members& failures) {
    // An interval's start sorts before another's end at the same value.
    std::multiset<std::pair<double, bool>> edges;
    for (const Failure* failure : failures) {
        for (const auto& [low, high] : failure->damage.value().intervals) {
            edges.insert({{low, false}, {high, true}});
        }
    }
    // Vectors that step through a dtype differ in their scalars, and each is right about its own.
    const std::int64_t enough = failures[0]->vector.stimulus.covers_dtype() ? 1 : std::ssize(failures) / 10 + 1;
    std::vector<Interval> intervals;
    for (std::int64_t depth = 0; const auto& [value, is_end] : edges) {
        if (!is_end && ++depth == enough) {
            intervals.push_back({value, value});
        } else if (is_end && depth-- == enough) {
            intervals.back().high = value;
        }
    }
    return intervals.empty() ? failures[0]->damage.value().intervals : intervals;
}

// "inputs in [2.25, 2.75]: always 0". What follows the colon is kept if nearly all agree on it.
std::string describe_intervals(const std::vector<Interval>& intervals, const Members& failures) {
    const auto [values, agreeing] = largest_of(group_by(failures, [](const Failure& one) {
        return one.damage.value().words.substr(std::min(one.damage->words.size(), one.damage->words.find(':')));
    }));
    const Failure* finest =
        std::ranges::max(failures, {}, [](const Failure* one) { return fraction_bits(one->vector.dtype); });
    return "inputs in " + describe_inputs(intervals, finest->vector.dtype) +
           (agreeing.size() * 10 > failures.size() * 7 ? values : "");
}

// One vector's classes and intervals are a sample of the cause's.
void gather_inputs(Members failures, FailureGroup& group) {
    // Each vector sees only the inputs that it drew, so stretches that nearly touch are one.
    constexpr double kNearlyTouching = 0.02;
    std::erase_if(failures, [](const Failure* one) {
        return !one->pattern().starts_with("input-") && one->pattern() != "large-magnitudes";
    });
    std::set<std::string> classes;
    for (const Failure* failure : failures) {
        classes.insert(failure->damage.value().classes.begin(), failure->damage->classes.end());
    }
    group.classes.assign(classes.begin(), classes.end());
    classes.erase("normal");
    std::erase_if(failures, [](const Failure* one) {
        return one->pattern() == "input-class" || one->damage.value().intervals.empty();
    });
    for (const auto& [op, own] : group_by(failures, &Failure::op)) {
        std::ranges::copy(agreed_intervals(own), std::back_inserter(group.intervals));
    }
    group.intervals = merged(std::move(group.intervals), kNearlyTouching);
    const std::string of_classes = fmt::format("inputs of class {}", fmt::join(classes, ", "));
    if (group.pattern == "input-class") {
        group.damage = of_classes;
    } else if (group.pattern == "input-interval" && !failures.empty()) {
        group.damage = describe_intervals(group.intervals, failures) + (classes.empty() ? "" : "; also " + of_classes);
    }
}

// A small one of those whose damage is told in the most usual words, but with enough elements to show the pattern.
const Failure& example_of(const Members& failures) {
    constexpr std::int64_t kTelling = 2048;
    const auto words = [](const Failure& one) { return one.damage ? mask_numbers(one.damage->words) : ""; };
    return *std::ranges::min(largest_of(group_by(failures, words)).second, {}, [](const Failure* one) {
        const std::int64_t elements = one->vector.shape.elements();
        // A large one needs the fewest earlier vectors to run out of memory.
        return std::pair(elements < kTelling, one->result.status == Status::kOutOfMemory ? -elements : elements);
    });
}

// A wrong output's message goes on to figures, places and values that no two vectors share.
std::string shared_message(const Failure& failure) {
    constexpr std::size_t kLongest = 300;
    const bool only_values = failure.damage && !is_beyond_values(failure.pattern());
    const std::string start = failure.symptom.message.substr(0, kLongest);
    return start.substr(0,
                        start.substr(0, only_values ? start.find_first_of("(,;") : kLongest).find_last_not_of(' ') + 1);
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
    const Members usual =
        largest_of(group_by(failures, [](const Failure& one) { return std::pair(one.symptom, one.pattern()); })).second;
    const Failure& example = example_of(usual);
    FailureGroup group{.status = example.result.status,
                       .stage = example.result.stage,
                       .message = shared_message(example),
                       .pattern = example.pattern(),
                       .damage = example.damage ? example.damage->words : "",
                       .expected = example.result.expected,
                       .example = example.id,
                       .unlike = std::ssize(failures) - std::ssize(usual),
                       .blame = example.result.blame};
    for (const Failure* failure : failures) {
        group.members.push_back(failure->key);
        add_call_sites(group.call_sites, call_sites_of(failure->result));
    }
    for (const auto& [op, own] : group_by(failures, &Failure::op)) {
        group.ops.push_back(op);
    }
    for (const auto& [status, own] : group_by(failures, [](const Failure& one) { return one.result.status; })) {
        if (status != group.status) {
            const Failure& other = example_of(own);
            const std::string look = other.damage ? other.damage->words : shared_message(other);
            group.other_outcomes.push_back(fmt::format(
                "{} {}{}{}", own.size(), describe_outcome(status, other.result.stage), look.empty() ? "" : ": ", look));
        }
    }
    gather_inputs(failures, group);
    return group;
}

}  // namespace sweep
