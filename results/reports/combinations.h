// Which combinations of forms a run has judged.
#pragma once

#include <string>
#include <vector>

#include "results/store/database.h"

namespace sweep {

// Each is as "layout ROW_MAJOR, input WIDTH, output DRAM".
struct Combinations {
    std::vector<std::string> judged{};
    // The run's legal vectors have these, and none of them has a verdict.
    std::vector<std::string> unjudged{};
};

Combinations combinations_in(Database& database, std::int64_t run);

}  // namespace sweep
