// Triage's findings and warnings, for a terminal.
#pragma once

#include "results/triage/triage.h"

namespace sweep {

// At most `most` findings, and in two lines each unless they are few. SIZE_MAX gives everything in full. Empty if
// nothing failed.
std::string format_findings(const Triage& triage, const Run& run, const std::string& database, std::size_t most);

// In full. `number` is its place in the list, from 1.
std::string format_finding(const Finding& finding, std::size_t number, const Run& run, const std::string& database);

// The command that takes up the first thing that is not expected, without "sweep" and the run: "ticket F-3fa9c1".
std::string first_step(const Triage& triage);

// Empty if there are none.
std::string format_warnings(const std::vector<WarningGroup>& warnings, std::size_t most);

}  // namespace sweep
