// The `findings` and `finding_members` tables.
#pragma once

#include "results/triage/triage.h"

namespace sweep {

// Replaces the run's. Does nothing if the file cannot be written.
void write_findings(Database& database, std::int64_t run, const std::vector<Finding>& findings);

// In their order. How the members look is left for the caller to fill in, but for the status, the blame and the excuse.
// Those of format 2 have no title, and hold only their identity and their condition.
std::vector<Finding> read_findings(Database& database, std::int64_t run);

// Whether the run has stored findings, and still has the results that they were worked out from.
bool has_current_findings(Database& database, std::int64_t run);

// The run's own, and then those of the series' earlier runs of the very same code, the latest first.
std::vector<Confirmation> confirmations_for(Database& database, const Run& run);

// The latest run that has the finding stored, by its id in any letter case.
std::optional<std::int64_t> last_run_with_finding(Database& database, const std::string& id);

}  // namespace sweep
