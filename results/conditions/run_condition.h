// A user's SQL condition, for a query over the stored results of one run.
#pragma once

#include <string>

#include "results/store/database.h"

namespace sweep {

// Throws InputError unless `sql` is one expression over `facts` that can be evaluated, in bounded time, for every
// result of the run. After that it is safe in a query as "(SQL\n)", and an error there is the database's.
void check_run_condition(Database& database, std::int64_t run, const std::string& sql);

}  // namespace sweep
