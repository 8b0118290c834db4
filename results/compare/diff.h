// What changed between two runs, vector by vector.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "results/compare/accuracy_change.h"
#include "results/compare/output_change.h"
#include "results/store/runs.h"
#include "results/store/store.h"

namespace sweep {

enum class ChangeKind : std::uint8_t {
    kNewlyFailing,
    kFixed,
    kOtherReason,
    kFlaky,
    kLessAccurate,
    kMoreAccurate,
    kOutputChanged,
    kCostlier,
    kCheaper,
    kSlower,
    kNoLongerRun,
    kFirstJudged,
};
template <>
inline constexpr auto kNames<ChangeKind> = std::to_array<std::string_view>({"newly_failing", "fixed", "other_reason",
                                                                            "flaky", "less_accurate", "more_accurate",
                                                                            "output_changed", "costlier", "cheaper",
                                                                            "slower", "no_longer_run", "first_judged"});

// "newly failing", "failing for another reason", ...
std::string_view words_of(ChangeKind kind);

struct Change {
    VectorKey key = 0;
    std::string id{};
    std::string op{};
    std::string dtype{};
    // Empty if it is the input's.
    std::string output_dtype{};
    // JSON.
    std::string params{};
    // Empty where that run has no result for the vector.
    std::optional<Status> before{};
    std::optional<Status> after{};
    // It fails now, and an expected failure excuses it.
    bool expected = false;
    // One line: the failure's message, or the figures that moved.
    std::string detail{};
    // For a change of accuracy.
    std::vector<ChangedRange> ranges{};
    // For a changed output, where both are stored.
    std::optional<InputChanges> inputs{};
    // For a change of cost: the instructions a tile, before and after.
    std::optional<std::pair<std::int64_t, std::int64_t>> cost{};
};

// "elu(alpha=0.5) bfloat16"
std::string describe_call(const Change& change);

struct Diff {
    Run base{};
    Run run{};
    // The vectors with a verdict in both runs, and how many of them passed in each. No other vector moves a rate.
    std::int64_t compared = 0;
    std::int64_t passed_before = 0;
    std::int64_t passed_after = 0;
    // Vectors with a verdict in `run` alone.
    std::int64_t newly_run = 0;
    // By ChangeKind, those with ranges first, and then by key. A vector may be of more than one kind.
    std::array<std::vector<Change>, kNames<ChangeKind>.size()> changes{};

    const std::vector<Change>& of(ChangeKind kind) const { return changes.at(static_cast<std::size_t>(kind)); }
    // The newly failing vectors that no expected failure excuses.
    std::int64_t new_unexpected_failures() const;
    std::int64_t costlier_by_more_than(double percent) const;
};

// The last run of its series before it that judged one of the same vectors. One of the same partition, and for a
// labelled night another night, is preferred, so that a rerun by hand does not come between two nights. Failing that,
// the last that judged a vector which this run holds and left without a verdict.
std::optional<Run> previous_run(Database& database, const Run& run);

// `base` may be Run{}, for none. The failures of a series' first run are not new, since nothing came before them.
Diff diff_runs(Database& database, const Run& base, const Run& run);

}  // namespace sweep
