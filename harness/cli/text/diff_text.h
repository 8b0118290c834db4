// A diff, for a terminal.
#pragma once

#include "results/compare/diff_report.h"

namespace sweep {

// At most `most` vectors or groups of each kind are named.
std::string format_diff(const Diff& diff, const std::vector<NewFailures>& groups, const std::string& database,
                        std::size_t most);

}  // namespace sweep
