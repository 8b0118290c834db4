// What earlier runs said of one vector.
#pragma once

#include <vector>

#include "results/store/runs.h"
#include "results/store/store.h"

namespace sweep {

struct PastVerdict {
    const Run* run = nullptr;
    bool failed = false;
    bool unstable = false;
    // An expected failure covered it.
    bool expected = false;
};

class PastVerdicts {
public:
    // Asks the runs of the series of `like` whose numbers are below `before`.
    PastVerdicts(Database& database, const Run& like, std::int64_t before);

    // Of the newest `runs` runs, newest first.
    std::vector<PastVerdict> recent(VectorKey key, std::size_t runs);
    std::optional<PastVerdict> latest(VectorKey key);

private:
    struct PastRun {
        Run run;
        // Keys grow with time, so this spares a new vector a look-up in every run.
        VectorKey last_key;
    };

    std::optional<PastVerdict> verdict_in(const PastRun& past, VectorKey key);

    // Newest first.
    std::vector<PastRun> runs_;
    SQLite::Statement query_;
};

}  // namespace sweep
