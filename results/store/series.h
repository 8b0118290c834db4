// A series: the runs whose results can stand in for each other from night to night.
#pragma once

#include <vector>

#include "results/store/runs.h"

namespace sweep {

// The same label, device, platform, architecture, board and chip. The release may differ, since that is what a series
// follows. What an import or an older database does not say of its target is no difference.
bool same_series(const Run& one, const Run& other);

// The stored runs of its series, oldest first. `run` need not be stored.
std::vector<Run> series_of(Database& database, const Run& run);

}  // namespace sweep
