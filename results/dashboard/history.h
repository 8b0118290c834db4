// What the nights up to a run say: rates for the trends, and the past of chosen vectors.
#pragma once

#include <map>
#include <unordered_map>

#include "results/store/runs.h"
#include "results/store/store.h"

namespace sweep {

struct Rate {
    std::int64_t passed = 0;
    std::int64_t judged = 0;

    void add(Status status) {
        passed += status == Status::kPass ? 1 : 0;
        judged += has_verdict(status) ? 1 : 0;
    }
};

struct Night {
    Run run{};
    Rate rate{};
    std::int64_t red = 0;
};

struct History {
    // Oldest first; the last is the run itself.
    std::vector<Night> nights{};
    // A rate for each night.
    std::map<std::string, std::vector<Rate>> op_rates{};
    // A character for each night: an index into status_names() as a digit, or a space if it has no result.
    std::unordered_map<VectorKey, std::string> statuses{};
    // For each op, the latest run that measured its error against input.
    std::map<std::string, std::int64_t> curve_runs{};
};

// The statuses, and after them "unstable", which the pages show as one.
std::vector<std::string_view> status_names();
std::size_t status_index(Status status, bool unstable);

// Reads the last `nights` runs up to `run` in its series, each once.
History read_history(Database& database, const Run& run, std::int64_t nights, const std::vector<VectorKey>& followed);

}  // namespace sweep
