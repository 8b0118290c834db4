// A run's failures, sorted into causes.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results/reports/wording.h"
#include "results/store/probes.h"
#include "results/store/runs.h"
#include "results/store/store.h"

namespace sweep {

// Failures, and how most of them look.
struct FailureGroup {
    Status status = Status::kFail;
    std::optional<Stage> stage{};
    // With its numbers masked.
    std::string message{};
    // Damage::pattern, and a phrase for it. Empty where no output was examined.
    std::string pattern{};
    std::string damage{};
    // Of the wrong inputs, over all the members whose damage follows the input.
    std::vector<std::string> classes{};
    std::vector<Interval> intervals{};
    // The reason of the expected failure that excuses them; empty if they turn the run red.
    std::string expected{};
    // Sorted.
    std::vector<std::string> ops{};
    // The id of a small member that looks like most.
    std::string example{};
    // In rising order. No vector is a member of two groups.
    std::vector<VectorKey> members{};
    // How many members have another status, message or pattern than the one above.
    std::int64_t unlike = 0;
    // The members that end with another status, as "12 error at op: its message".
    std::vector<std::string> other_outcomes{};
    // Of most members. Empty for an import that does not say.
    std::optional<Blame> blame{};
    // Empty until Owners::assign finds one.
    std::string owner{};
    // Where a recorded program makes the members' calls.
    std::vector<std::string> call_sites{};
};

// The first of the runs, unbroken up to this one in its series, in which a finding's vectors failed.
struct FirstSeen {
    std::int64_t run = 0;
    // When that run started, and its commit, which may be empty.
    std::string time{};
    std::string commit{};
};

enum class Standing : std::uint8_t {
    // The condition only fits the results that it was made from.
    kGuess,
    // New calls, drawn after it was fitted and meant to refute it, agreed with it.
    kConfirmed,
    // The condition lists vectors that step through an op's inputs, and claims nothing of any other.
    kMeasured,
};
template <>
inline constexpr auto kNames<Standing> = std::to_array<std::string_view>({"guess", "confirmed", "measured"});

// How a condition fits the run and its probes.
struct ConditionFigures {
    // `failed` of `matched` vectors that meet it fail, in any way.
    std::int64_t failed = 0;
    std::int64_t matched = 0;
    // Of the vectors that do not meet it, those that fail with its status and stage and that no finding explains.
    std::int64_t failed_elsewhere = 0;
    std::int64_t elsewhere = 0;
    // Other conditions that fit about as well.
    std::vector<std::string> rivals{};
    // The scalars that it speaks of, as "heaviside(value)".
    std::vector<std::string> arguments{};
};

struct Finding : FailureGroup, WordedCondition {
    // As an engineer would type it on a ticket.
    std::string title{};
    Standing standing = Standing::kGuess;
    // A clause: what the condition predicted, what was measured, or why it is a guess.
    std::string evidence{};
    ConditionFigures figures{};
    // Such as "F-3fa9c1". It stays the same from run to run of a series, even if the condition is reworded.
    std::string id{};
    FirstSeen first_seen{};
};

// Results that carry one warning.
struct WarningGroup {
    std::string warning{};
    std::int64_t count = 0;
    std::vector<std::string> ops{};
    std::string example{};
};

struct Triage {
    // Results with a verdict, and the failures among them.
    std::int64_t judged = 0;
    std::int64_t failures = 0;
    // Vectors that were tried beside the run. They count in a finding's figures, but are never members.
    std::int64_t probes = 0;
    // Each list has expected failures last, and otherwise the largest first. New findings come before older ones.
    std::vector<Finding> findings{};
    // Failures that no condition accounts for, by how they look.
    std::vector<FailureGroup> unexplained{};
    // Vectors that passed in a fresh worker, by how their first attempt looked. No condition is sought for them.
    std::vector<FailureGroup> unstable{};
};

// The most frequent first.
std::vector<WarningGroup> warnings_of(Database& database, std::int64_t run);

// The stored findings. A run that has none, or whose results have changed since, gets them worked out in memory.
Triage triage(Database& database, std::int64_t run);

// Works them out from the run's results and probes, and stores them if the file can be written.
Triage store_triage(Database& database, std::int64_t run);

// "96 of 96 vectors fail where the dtype is bfloat8_b; 0 of 672 elsewhere", after "a guess: " if it is one.
std::string describe_counts(const Finding& finding);

inline std::string describe_outcome(const FailureGroup& group) {
    return describe_outcome(group.status, group.stage);
}

std::string triage_json(const Triage& triage, const std::vector<WarningGroup>& warnings,
                        const std::vector<std::string>& notes, const Run& run, const std::string& database);

}  // namespace sweep
