// A finding's identity from run to run: its id, and when it first showed.
#pragma once

#include "results/triage/triage.h"

namespace sweep {

// Sets each one's id and first_seen. It inherits both from a stored finding of the series that names the same
// failures, unless a run between the two had its vectors pass.
void trace_findings(Database& database, const Run& run, std::vector<Finding>& findings);

}  // namespace sweep
