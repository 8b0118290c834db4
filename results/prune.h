// Dropping old runs.
#pragma once

#include <optional>
#include <vector>

#include "results/database.h"

namespace sweep {

// The runs that are not among the newest `keep` of their device and chip, and that started more than `days` ago.
std::vector<std::int64_t> old_runs(Database& database, std::optional<std::int64_t> keep,
                                   std::optional<std::int64_t> days);

struct Pruned {
    std::int64_t results = 0;
    std::int64_t vectors = 0;
    std::int64_t texts = 0;
    // A run may be at work, so its vectors were left, and the file keeps its size.
    bool in_use = false;
};

// Also frees the vectors and texts that no result uses, and shrinks the file.
Pruned drop_runs(Database& database, const std::vector<std::int64_t>& runs);

}  // namespace sweep
