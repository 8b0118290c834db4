// Dropping old runs.
#pragma once

#include <optional>
#include <vector>

#include "results/store/database.h"

namespace sweep {

// The runs that are not live, are not among the newest `keep` of their series, and started more than `days` ago.
std::vector<std::int64_t> old_runs(Database& database, std::optional<std::int64_t> keep,
                                   std::optional<std::int64_t> days);

struct Pruned {
    std::vector<std::int64_t> runs{};
    std::int64_t results = 0;
    std::int64_t vectors = 0;
    std::int64_t texts = 0;
    // A run is live, so unused vectors were left, and the file keeps its size.
    bool in_use = false;
};

// Drops the old runs, and every row that no run uses. Shrinks the file.
Pruned drop_old_runs(Database& database, std::optional<std::int64_t> keep, std::optional<std::int64_t> days);

}  // namespace sweep
