// The bounds of an expected failure, from the failures that it is written for.
#pragma once

#include <set>

#include "kernels/judge/accuracy.h"
#include "kernels/judge/damage.h"
#include "results/store/store.h"
#include "sweeps/json/json_input.h"

namespace sweep {

// Failures of one status, stage and blame.
class SeenFailures {
public:
    // With `same_seed`, the entry will hold only for runs on these very inputs.
    void add(const Vector& vector, const Result& result, bool same_seed);

    // The keys of an entry that excuses all of them, with a little room for other data, and nothing of another kind.
    Json bounds() const;

private:
    // How much another seed can change.
    enum class Inputs : std::uint8_t { kSame, kSameMagnitudes, kOther };

    std::vector<Interval> bounding_intervals() const;
    void bound_errors(Json& entry) const;
    void bound_counts(Json& entry) const;

    Inputs inputs_of_next_run_ = Inputs::kSame;
    std::optional<Blame> blame_;
    std::int64_t wrong_ = 0;
    std::int64_t lost_ = 0;
    std::set<std::string> ops_;
    std::set<std::string> messages_;
    std::set<std::string> patterns_;
    std::set<std::string> classes_;
    std::vector<Interval> inputs_;
    // Of the one vector, where the next run has the same inputs.
    std::vector<ErrorBand> curve_;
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
