// Triage's findings and warnings, for a terminal.
#pragma once

#include "results/triage/triage.h"

namespace sweep {

// For a terminal: at most `most` entries of each list. Empty if nothing failed.
std::string format_findings(const Triage& triage, const Run& run, const std::string& database, std::size_t most);

// Empty if there are none.
std::string format_warnings(const std::vector<WarningGroup>& warnings, std::size_t most);

}  // namespace sweep
