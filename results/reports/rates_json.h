// Runs and pass rates as JSON, for `sweep report --json` and the dashboard.
#pragma once

#include "results/reports/rates.h"
#include "sweeps/json/json_input.h"

namespace sweep {

Json run_json(const Run& run);
Json counts_json(const Counts& counts);
Json unjudged_json(const std::vector<Unjudged>& groups);
// With the run and its notes.
Json report_json(Database& database, const Run& run, const RateQuery& query = {});

}  // namespace sweep
