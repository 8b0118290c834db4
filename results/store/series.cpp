#include "results/store/series.h"

namespace sweep {

bool same_series(const Run& one, const Run& other) {
    const auto may_agree = [&](std::string Run::*field) {
        return one.*field == other.*field || (one.*field).empty() || (other.*field).empty();
    };
    return one.series == other.series && one.device == other.device && one.chip == other.chip &&
           may_agree(&Run::platform) && may_agree(&Run::arch) && may_agree(&Run::board);
}

std::vector<Run> series_of(Database& database, const Run& run) {
    std::vector<Run> runs = all_runs(database);
    std::erase_if(runs, [&](const Run& other) { return !same_series(run, other); });
    return runs;
}

}  // namespace sweep
