#include "results/store/progress.h"

#include <tuple>
#include "results/store/binding.h"
#include "results/store/series.h"

namespace sweep {

std::optional<Run> find_resumable(Database& database, const Run& wanted) {
    const auto identity = [](const Run& run) {
        auto settings = run.settings;
        // "known" stands for the first three.
        for (const char* name :
             {"known_files", "skips", "hazards", kOpsFingerprint, kRuntimeFingerprint, kHostFingerprint}) {
            settings.erase(name);
        }
        return std::tuple(run.selection, run.seed, run.platform, run.arch, run.grid, run.runtime, run.runtime_commit,
                          run.git_commit, run.night, run.partition_index, run.partition_count, settings);
    };
    std::optional<Run> latest;
    for (const Run& run : series_of(database, wanted)) {
        if (identity(run) == identity(wanted)) {
            latest = run;
        }
    }
    return latest;
}

std::string change_of_code(const Run& earlier, const Run& wanted) {
    for (const auto& [key, code] : {std::pair{kOpsFingerprint, "the code of your ops"},
                                    std::pair{kRuntimeFingerprint, "the code of TT-NN or its kernels"}}) {
        const std::string then = earlier.setting(key);
        const std::string now = wanted.setting(key);
        if (then == kUnknownFingerprint || now == kUnknownFingerprint || then.empty() != now.empty()) {
            return std::string("there is no fingerprint to tell whether ") + code + " has changed";
        }
        if (then != now) {
            return std::string(code) + " has changed";
        }
    }
    return {};
}

std::unordered_map<VectorKey, bool> last_failed(Database& database, const Run& like) {
    SQLite::Statement query(database,
                            "SELECT vector_key, status, unstable FROM results "
                            "WHERE run = ? AND status NOT IN ('invalid', 'not_run')");
    std::unordered_map<VectorKey, bool> failed;
    for (const Run& run : series_of(database, like)) {
        query.bind(1, run.number);
        while (query.executeStep()) {
            VectorKey key = 0;
            Status status{};
            bool unstable = false;
            read_row(query, key, status, unstable);
            failed[key] = went_wrong(status, unstable);
        }
        query.reset();
    }
    return failed;
}

std::vector<std::string> last_red(Database& database, const Run& like) {
    const std::vector<Run> runs = series_of(database, like);
    std::vector<std::string> vectors;
    if (!runs.empty()) {
        for_each_result(
            database, runs.back().number, [&](const StoredResult& stored) { vectors.push_back(stored.vector.json); },
            "red");
    }
    return vectors;
}

std::unordered_set<VectorKey> judged_in(Database& database, std::int64_t run) {
    SQLite::Statement query(database,
                            "SELECT vector_key FROM results WHERE run = ? AND status NOT IN ('invalid', 'not_run')");
    query.bind(1, run);
    std::unordered_set<VectorKey> keys;
    while (query.executeStep()) {
        keys.insert(query.getColumn(0).getInt64());
    }
    return keys;
}

RunTotals totals_of(Database& database, std::int64_t run) {
    SQLite::Statement query(database,
                            "SELECT total(status NOT IN ('invalid', 'not_run')), total(red), "
                            "total(not_run_cause IN ('harness', 'device')), max(worker), "
                            "total(kernels_ready), count(kernels_ready) FROM facts WHERE run = ?");
    query.bind(1, run);
    query.executeStep();
    RunTotals totals;
    read_row(query, totals.judged, totals.red, totals.owed, totals.last_worker, totals.kernels_ready,
             totals.kernels_reported);
    return totals;
}

}  // namespace sweep
