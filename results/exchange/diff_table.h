// The table that a kernel's pull request carries: errors and cost, before and after.
#pragma once

#include "results/compare/diff.h"

namespace sweep {

// In Markdown. `command` is shown as the one that made it.
std::string diff_table(Database& database, const Diff& diff, const std::string& command);

}  // namespace sweep
