// What an op's page shows: its heat map, the spread of its errors, and its invalid vectors.
#pragma once

#include "results/dashboard/history.h"
#include "sweeps/json/json_input.h"

namespace sweep {

// A vector's row and column in the heat map, as SQL over its facts: "BLOCK COL_MAJOR" or "DRAM", and "bfloat16 TILE".
constexpr std::string_view kHeatMapCell = "memory || coalesce(' ' || orientation, ''), dtype || ' ' || layout";

// An object with an entry for each op of the run.
Json op_details(Database& database, const Run& run, const History& history);

}  // namespace sweep
