// What a simulator has run in a series. It cannot since have lost the means to, so a stop on that is no limit of its.
#pragma once

#include <limits>
#include <map>
#include <set>
#include <string>

#include "results/store/runs.h"
#include "sweeps/vector/vector.h"

namespace sweep {

class SimulatorRecord {
public:
    SimulatorRecord() = default;
    // For each op and dtype it takes the latest run of the series, numbered below `before`, that gave it a verdict or
    // met a limit with it. It is empty unless `like` is on a simulator.
    SimulatorRecord(Database& database, const Run& like,
                    std::int64_t before = std::numeric_limits<std::int64_t>::max());

    // With the vector's scalars. Another seed draws others, so the default ones count wherever no limit was met.
    bool has_run(const Vector& vector) const;

private:
    struct Runs {
        // The scalars, as JSON, of the vectors that it got through, or whose stop was held against the op.
        std::set<std::string> params;
        bool met_limit = false;
    };
    using ByOpAndDtype = std::map<std::pair<std::string, std::string>, Runs>;

    ByOpAndDtype runs_;
};

// The message of the crash that a stop on such a vector is.
std::string describe_new_stop(std::string_view words);

}  // namespace sweep
