// What the program's processes wrote down, as sweep_journal.py leaves it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "kernels/ops/op.h"
#include "sweeps/import/traced_call.h"

namespace sweep {

struct SeenValues {
    // Of the finite ones.
    std::optional<Interval> range{};
    bool non_finite = false;

    void add(const SeenValues& other);
};

// One distinct call of one line of one process.
struct JournalCall {
    PythonCall call{};
    std::filesystem::path file{};
    std::int64_t line = 0;
    std::int64_t count = 0;
    std::int64_t reads = 0;
    // By the argument's name.
    std::map<std::string, SeenValues> seen{};
};

struct JournalSummary {
    // Those that had ttnn.
    std::int64_t processes = 0;
    // What the recorder failed to do.
    std::set<std::string> problems{};
};

// The processes may be alive, or have died in the middle of a line.
JournalSummary read_journals(const std::filesystem::path& folder, const std::function<void(const JournalCall&)>& take);

}  // namespace sweep
