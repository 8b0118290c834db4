// The static site that a team reads in the morning.
#pragma once

#include <filesystem>

#include "results/store/runs.h"

namespace sweep {

struct DashboardOptions {
    std::filesystem::path folder{};
    // For the rerun lines.
    std::string database{};
    // How many runs the trends reach back over, this one included.
    std::int64_t nights = 100;
    // The run to compare with; by default the one that `sweep diff` takes.
    std::optional<Run> base{};
    // A file of conditions and their owners, if there is one.
    std::filesystem::path owners{};
};

// Returns the path of its first page. Throws InputError if the folder is a file, or holds another site.
std::filesystem::path write_dashboard(Database& database, const Run& run, const DashboardOptions& options);

}  // namespace sweep
