#include "results/store/prune.h"

#include <fmt/format.h>

#include <algorithm>
#include "results/store/binding.h"
#include "results/store/live_run.h"
#include "results/store/schema.h"
#include "results/store/series.h"

namespace sweep {

std::vector<std::int64_t> old_runs(Database& database, std::optional<std::int64_t> keep,
                                   std::optional<std::int64_t> days) {
    SQLite::Statement old_enough(database, "SELECT 1 WHERE ?1 IS NULL OR julianday('now') - julianday(?2) > ?1");
    bind_value(old_enough, 1, days);
    const std::vector<Run> runs = all_runs(database);
    std::vector<std::int64_t> old;
    for (auto run = runs.begin(); run != runs.end(); ++run) {
        // A run that does not know its target is in several series, and must not push the runs of each out.
        const auto supersedes = [&](const Run& later) {
            return same_series(*run, later) && (!later.platform.empty() || run->platform.empty());
        };
        std::int64_t newer = 0;
        for (auto later = run + 1; later != runs.end() && newer < keep.value_or(0); ++later) {
            newer += supersedes(*later) ? 1 : 0;
        }
        old_enough.bind(2, run->started_at);
        if (newer == keep.value_or(0) && old_enough.executeStep() && !is_live(database, *run)) {
            old.push_back(run->number);
        }
        old_enough.reset();
    }
    return old;
}

Pruned drop_old_runs(Database& database, std::optional<std::int64_t> keep, std::optional<std::int64_t> days) {
    // No run can become live until it ends.
    WriteTransaction transaction(database);
    Pruned pruned{.runs = old_runs(database, keep, days)};
    pruned.in_use = std::ranges::any_of(all_runs(database), [&](const Run& run) { return is_live(database, run); });
    database.exec(fmt::format("DELETE FROM runs WHERE run IN ({})", fmt::join(pruned.runs, ", ")));
    const auto drop_orphans = [&](std::string_view table) {
        return database.exec(fmt::format("DELETE FROM {} WHERE run NOT IN (SELECT run FROM runs)", table));
    };
    pruned.results = drop_orphans("results");
    drop_orphans("notes");
    drop_orphans("parts");
    drop_orphans("probes");
    drop_orphans("experiments");
    drop_orphans("findings");
    drop_orphans("finding_members");
    std::vector<std::string> uses;
    for (const ResultColumn& column : result_columns()) {
        if (column.is_shared_text) {
            uses.push_back(fmt::format("SELECT {0} FROM results WHERE {0} IS NOT NULL", column.name));
        }
    }
    pruned.texts =
        database.exec(fmt::format("DELETE FROM texts WHERE key NOT IN ({})", fmt::join(uses, " UNION ALL ")));
    database.exec("DELETE FROM outputs WHERE key NOT IN (SELECT output_key FROM results WHERE output_key IS NOT NULL)");
    // A run may store a vector some time before its result.
    if (!pruned.in_use) {
        pruned.vectors = database.exec(
            "DELETE FROM vectors WHERE key NOT IN (SELECT vector_key FROM results UNION ALL SELECT vector_key FROM "
            "probes)");
    }
    transaction.commit();
    if (!pruned.in_use && (!pruned.runs.empty() || pruned.results + pruned.vectors + pruned.texts > 0)) {
        database.exec("VACUUM");
    }
    return pruned;
}

}  // namespace sweep
