// A run's pass rates, for a terminal. It is the text of `sweep report`, and also ends a run.
#pragma once

#include "results/reports/rates.h"

namespace sweep {

// For people. It ends with a newline.
std::string format_report(Database& database, const Run& run, const RateQuery& query = {});

}  // namespace sweep
