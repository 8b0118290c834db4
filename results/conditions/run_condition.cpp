#include "results/conditions/run_condition.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <utility>

#include "results/conditions/condition.h"
#include "shard_spec/error.h"

namespace sweep {

void check_run_condition(Database& database, std::int64_t run, const std::string& sql) {
    const Condition one_expression(sql, Condition::Scope::kResult);
    SQLite::Statement rows(database, fmt::format("SELECT ({}\n) FROM facts WHERE run = {}", sql, run));
    // The handler's second call within one row stops it.
    bool called = false;
    sqlite3_progress_handler(
        database.getHandle(), ConditionList::kMaxInstructions,
        [](void* state) { return std::exchange(*static_cast<bool*>(state), true) ? 1 : 0; }, &called);
    int code = SQLITE_ROW;
    for (; code == SQLITE_ROW; called = false) {
        code = rows.tryExecuteStep();
    }
    sqlite3_progress_handler(database.getHandle(), 0, nullptr, nullptr);
    if (code == SQLITE_INTERRUPT || code == SQLITE_ERROR || code == SQLITE_TOOBIG) {
        throw InputError(fmt::format("bad condition {}: {}", quote(sql),
                                     code == SQLITE_INTERRUPT ? "it takes too long to evaluate" : rows.getErrorMsg()));
    }
    if (code != SQLITE_DONE) {
        throw SQLite::Exception(database.getHandle(), code);
    }
}

}  // namespace sweep
