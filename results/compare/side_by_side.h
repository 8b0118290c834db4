// Several runs over the vectors that they share: releases, chips, or a card and a simulator.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "results/triage/triage.h"
#include "sweeps/json/json_input.h"

namespace sweep {

// Some vectors. Every list has an entry for each run.
struct SharedCounts {
    // Those that every run judged; how many of them failed in each; and how many failed in some runs alone.
    std::int64_t shared = 0;
    std::vector<std::int64_t> failed{};
    std::int64_t disagreements = 0;
    // The same without regard to the other runs.
    std::vector<std::int64_t> own_judged{};
    std::vector<std::int64_t> own_failed{};
};

struct SharedFinding {
    // As the last run that has it words it. Its members are those of every run.
    Finding finding{};
    std::int64_t run = 0;
    SharedCounts counts{};
};

struct SideBySide {
    std::vector<Run> runs{};
    SharedCounts total{};
    std::map<std::string, SharedCounts> ops{};
    // Those on which the runs disagree most come first.
    std::vector<SharedFinding> findings{};
    // Disagreements that are in no finding.
    std::int64_t unexplained = 0;
};

SideBySide set_side_by_side(Database& database, const std::vector<Run>& runs);
Json side_by_side_json(const SideBySide& sides);

// `run`, and for a few other targets and releases the latest run that has a fair part of its vectors. Oldest first.
std::vector<Run> other_targets_of(Database& database, const Run& run);

}  // namespace sweep
