#include "results/prune.h"

#include <fmt/format.h>

#include "results/binding.h"
#include "results/schema.h"

namespace sweep {

std::vector<std::int64_t> old_runs(Database& database, std::optional<std::int64_t> keep,
                                   std::optional<std::int64_t> days) {
    SQLite::Statement query(
        database,
        "SELECT run FROM (SELECT *, row_number() OVER (PARTITION BY device, chip ORDER BY run DESC) AS age FROM runs) "
        "WHERE age > coalesce(?1, 0) AND (?2 IS NULL OR julianday('now') - julianday(started_at) > ?2) ORDER BY run");
    bind_value(query, 1, keep);
    bind_value(query, 2, days);
    std::vector<std::int64_t> runs;
    while (query.executeStep()) {
        runs.push_back(query.getColumn(0).getInt64());
    }
    return runs;
}

Pruned drop_runs(Database& database, const std::vector<std::int64_t>& runs) {
    Pruned pruned;
    WriteTransaction transaction(database);
    const auto drop_from = [&](std::string_view table) {
        return database.exec(fmt::format("DELETE FROM {} WHERE run IN ({})", table, fmt::join(runs, ", ")));
    };
    pruned.results = drop_from("results");
    for (const std::string_view table : {"notes", "parts", "runs"}) {
        drop_from(table);
    }
    std::vector<std::string> uses;
    for (const ResultColumn& column : result_columns()) {
        if (column.is_shared_text) {
            uses.push_back(fmt::format("SELECT {0} FROM results WHERE {0} IS NOT NULL", column.name));
        }
    }
    pruned.texts =
        database.exec(fmt::format("DELETE FROM texts WHERE key NOT IN ({})", fmt::join(uses, " UNION ALL ")));
    // A run may store a vector some time before its result.
    pruned.in_use = database.execAndGet("SELECT count(*) FROM runs WHERE state = 'running'").getInt() > 0;
    if (!pruned.in_use) {
        pruned.vectors = database.exec("DELETE FROM vectors WHERE key NOT IN (SELECT vector_key FROM results)");
    }
    transaction.commit();
    if (!pruned.in_use && (!runs.empty() || pruned.vectors + pruned.texts > 0)) {
        database.exec("VACUUM");
    }
    return pruned;
}

}  // namespace sweep
