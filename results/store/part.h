// One partition of a run, in a file from another machine.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "results/store/runs.h"

namespace sweep {

struct Part {
    // In a read transaction, so that what is copied is what was checked, even while the part is being written.
    std::shared_ptr<Database> database{};
    Run run{};
    std::vector<std::string> notes{};
    std::int64_t results = 0;
    // The results that are not `not_run`. It grows as a part is resumed.
    std::int64_t settled = 0;

    // The results that are `not_run` because the harness or the device failed.
    std::int64_t lost = 0;

    const std::string& file() const { return database->getFilename(); }
    bool is_whole() const { return run.state == RunState::kFinished && results >= run.planned && lost == 0; }
};

// The file's latest run, and its latest of each other partition of that run. Every row is checked. Throws InputError.
std::vector<Part> read_parts(const std::string& file, const std::filesystem::path& destination);

// "the seed is '1' in one and '2' in the other"; empty if they can be parts of one run.
std::string difference_between(const Run& one, const Run& other);

}  // namespace sweep
