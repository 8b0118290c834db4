#include "results/store/series.h"

namespace sweep {
namespace {

// Stored runs have two names for these chips: an n300's is also n150 or n300-8x7, and a p100's is also blackhole.
std::string_view chip_in_series(std::string_view chip, std::string_view board) {
    if (chip == "n300-8x7" || (chip == "n150" && (board == "t3k" || board.starts_with("n300")))) {
        return "n300";
    }
    return chip == "blackhole" && board == "p100" ? "p100" : chip;
}

}  // namespace

bool same_series(const Run& one, const Run& other) {
    const auto may_agree = [&](std::string Run::*field) {
        return one.*field == other.*field || (one.*field).empty() || (other.*field).empty();
    };
    const std::string& board = one.board.empty() ? other.board : one.board;
    return one.series == other.series && one.device == other.device &&
           chip_in_series(one.chip, board) == chip_in_series(other.chip, board) && may_agree(&Run::platform) &&
           may_agree(&Run::arch) && may_agree(&Run::board);
}

std::vector<Run> series_of(Database& database, const Run& run) {
    std::vector<Run> runs = all_runs(database);
    std::erase_if(runs, [&](const Run& other) { return !same_series(run, other); });
    return runs;
}

}  // namespace sweep
