// A diff, with its new failures grouped by cause, for people and for tools.
#pragma once

#include "results/compare/diff.h"
#include "results/triage/triage.h"
#include "sweeps/json/json_input.h"

namespace sweep {

// The new failures that share a cause.
struct NewFailures {
    // "fail at download: ..."
    std::string outcome{};
    // Empty, like the next four, where triage found no condition.
    std::string id{};
    std::string title{};
    std::string condition{};
    std::string counts{};
    std::string damage{};
    bool expected = false;
    std::vector<std::string> ops{};
    std::vector<std::string> ids{};
    // One of `ids`.
    std::string example{};
};

// Unexpected ones first, and then the largest. Each newly failing vector is in exactly one.
std::vector<NewFailures> group_new_failures(const Diff& diff, const Triage& triage);

// "pass rate 50.0% (281 of 562), was 100.0% (562 of 562), over the vectors judged in both"
std::string describe_rates(const Diff& diff);

Json ranges_json(const std::vector<ChangedRange>& ranges);

// `base` is null if the diff's base has no number.
std::string diff_json(const Diff& diff, const std::vector<NewFailures>& groups, const std::string& database);

}  // namespace sweep
