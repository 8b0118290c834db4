// Joining the partitions of one run.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "results/store/runs.h"

namespace sweep {

struct Merged {
    Run run{};
    // The parts that brought something, and those that the run already had.
    int taken = 0;
    int unchanged = 0;
    std::int64_t results = 0;
    // "missing part 2/3", "part 3/3 is unfinished, ...". Empty if the run is whole.
    std::vector<std::string> gaps{};
    // The history could not be rid of its write-ahead log, since another program has it open.
    bool has_log = false;
};

// Each file gives its latest run, with that run's other partitions if it has them. All or nothing: every part is
// checked before the database is opened or made. Throws InputError.
Merged merge_parts(const std::vector<std::string>& files, const std::filesystem::path& database_path);

}  // namespace sweep
