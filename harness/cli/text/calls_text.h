// A recorded program's red calls, for the end of a run.
#pragma once

#include <string>

#include "results/store/runs.h"

namespace sweep {

// A line for each call site of each red result, as a compiler words an error. Empty if there is none.
std::string format_red_calls(Database& database, const Run& run);

}  // namespace sweep
