// What a simulator has run in a series. It cannot since have lost the means to, so a stop on that is no limit of its.
#pragma once

#include <map>
#include <set>
#include <string>

#include "results/store/runs.h"

namespace sweep {

struct SimulatorRuns {
    // The scalars, as JSON, of the vectors that it got through, or whose stop was held against the op.
    std::set<std::string> params;
    // For some other scalars.
    bool met_limit = false;
};

// By op and dtype. It has only those that ran with some scalars.
using SimulatorRecord = std::map<std::pair<std::string, std::string>, SimulatorRuns>;

// For each op and dtype, from the series' latest run that gave it a verdict or met a limit with it.
SimulatorRecord simulator_record(Database& database, const Run& like);

}  // namespace sweep
