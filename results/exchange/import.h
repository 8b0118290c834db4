// Results from files, as a new run.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "results/store/runs.h"

namespace sweep {

struct ImportRequest {
    // Our JSON Lines, tt-metal's results, or folders of those.
    std::vector<std::string> files{};
    // tt-metal's exported vectors, which its older results need.
    std::vector<std::string> vector_files{};
    // Its device, chip, runtime, series, night and tags, where given, stand in for what the files say.
    Run run{};
};

// All or nothing: every file is read before the database is opened or made. Throws InputError with file and line.
Run import_results(const ImportRequest& request, const std::filesystem::path& database_path);

}  // namespace sweep
