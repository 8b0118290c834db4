// The bounds of an expected failure, from the failures that it is written for.
#pragma once

#include <set>

#include "kernels/judge/damage.h"
#include "results/store/store.h"
#include "sweeps/json/json_input.h"

namespace sweep {

// Failures of one status and stage.
class SeenFailures {
public:
    void add(const StoredResult& stored);

    // The keys of an entry that excuses all of them, with a little room for other data, and nothing of another kind.
    Json bounds() const;

private:
    std::set<std::string> ops_;
    std::set<std::string> patterns_;
    std::set<std::string> classes_;
    std::vector<Interval> inputs_;
    std::int64_t count_ = 0;
    // How many have damage that follows the input.
    std::int64_t with_intervals_ = 0;
    Status status_ = Status::kFail;
    std::optional<Stage> stage_;
    std::optional<double> abs_error_;
    std::optional<double> ulp_error_;
    bool non_finite_ = false;
};

}  // namespace sweep
