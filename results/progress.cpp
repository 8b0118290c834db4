#include "results/progress.h"

#include <tuple>

namespace sweep {

std::optional<Run> find_resumable(Database& database, const Run& wanted) {
    const auto identity = [](const Run& run) {
        return std::tie(run.selection, run.seed, run.device, run.platform, run.chip, run.runtime, run.night,
                        run.partition_index, run.partition_count, run.settings);
    };
    std::optional<Run> latest;
    for (const Run& run : all_runs(database)) {
        if (identity(run) == identity(wanted)) {
            latest = run;
        }
    }
    return latest;
}

std::unordered_map<VectorKey, bool> last_failed(Database& database, const Run& like) {
    SQLite::Statement query(database,
                            "SELECT vector_key, status != 'pass' OR unstable FROM results "
                            "WHERE run IN (SELECT run FROM runs WHERE device = ? AND chip = ?) "
                            "AND status NOT IN ('invalid', 'not_run') ORDER BY run");
    query.bind(1, like.device);
    query.bind(2, like.chip);
    std::unordered_map<VectorKey, bool> failed;
    while (query.executeStep()) {
        failed[query.getColumn(0).getInt64()] = query.getColumn(1).getInt() != 0;
    }
    return failed;
}

RunTotals totals_of(Database& database, std::int64_t run) {
    SQLite::Statement query(database,
                            "SELECT count(*), total((status != 'pass' OR unstable) AND expected IS NULL), max(worker) "
                            "FROM results WHERE run = ? AND status NOT IN ('invalid', 'not_run')");
    query.bind(1, run);
    query.executeStep();
    return {query.getColumn(0).getInt64(), query.getColumn(1).getInt64(), query.getColumn(2).getInt64()};
}

}  // namespace sweep
