// The stored vector that a command is about, and the result of it that matters most.
#pragma once

#include "results/conditions/rule_book.h"
#include "results/store/runs.h"
#include "results/store/store.h"

namespace sweep {

struct Subject {
    StoredVector stored;
    Vector vector;
    // Oldest first.
    std::vector<StoredResult> history;
    // The run that was asked for, or the latest in which it failed, or the latest that has it, or the latest.
    Run run;
    // Of that run, or else of a probe or of `sweep shrink`. Empty if there is none.
    std::optional<Result> result;
};

// Throws InputError for an unknown id, or a run that does not have the vector.
Subject find_subject(Database& database, std::string_view id_prefix, std::optional<std::int64_t> run);

// The vectors that the subject's worker took before it, in order.
std::vector<Vector> taken_before(Database& database, const Subject& subject);

// The default one, if the run names none that we know.
const Chip& chip_of(const Run& run);

// `rules`, less those that the run had switched off.
RuleBook rules_like(const Run& run, RuleBook rules);

// The 12 digits that commands are shown with.
std::string command_id(std::string_view id);

// " --db FILE", or nothing for the default.
std::string database_flag(const std::string& database);

// "fail at download", or "pass (unstable)".
std::string describe_status(const Result& result);

// "BLOCK COL_MAJOR on 2x4: 8 shards of 64x32 (4 down, 2 across), 4,096 bytes of L1 a core"
std::string describe_placement(const Placement& placement);

}  // namespace sweep
