// A known issue does not explain why a vector that passed last time fails now.
#pragma once

#include <set>

#include "results/store/past_verdicts.h"

namespace sweep {

// `sweep run` asks its own database, and `sweep merge` the history, which a partition does not see.
class Regressions {
public:
    // `run` has the target and the settings under which the results were judged, and `number` is where they go.
    Regressions(Database& database, const Run& run, std::int64_t number);

    // Clears Result::expected, with a warning, if the vector's latest verdict in the series was a stable pass and its
    // entry is not flaky.
    void withdraw_excuse(VectorKey key, Result& result);

private:
    PastVerdicts past_;
    std::set<std::string> flaky_labels_;
};

}  // namespace sweep
