// Making a failure as small as it can be: one vector, or the sequence of vectors that it takes.
#pragma once

#include <functional>
#include <vector>

#include "harness/process/process.h"
#include "results/conditions/rule_book.h"
#include "results/store/result.h"

namespace sweep {

// A device, and how many more calls it may take.
struct TrialBudget {
    std::function<Result(const Vector&)> run;
    // The next vector has a fresh worker.
    std::function<void()> restart;
    std::int64_t calls_left = 0;
    // Something was left untried for want of calls.
    bool ran_out = false;
    // No probe starts after this.
    Clock::time_point deadline = Clock::time_point::max();
    // The device is a card, so no hang or stray access is to be brought about again.
    bool spares_card = false;

    // Runs them in a fresh worker, and gives the last one's result. Empty if too few calls are left.
    std::optional<Result> run_afresh(const std::vector<Vector>& vectors);
};

// The same status and stage, and the same message or kind of damage.
bool fail_alike(const Result& left, const Result& right);

struct Shrunk {
    // The last is the one that fails.
    std::vector<Vector> vectors;
    Result result;
};

// `failure` is what `vector` gives in a fresh worker. So does the answer, which breaks none of `rules` unless it is
// `vector` itself.
Shrunk shrink_vector(TrialBudget& trials, const RuleBook& rules, const Vector& vector, const Result& failure);

// `vector` passes alone, and failed after `earlier`. Empty if it does not fail after them again.
std::optional<Shrunk> shrink_sequence(TrialBudget& trials, const std::vector<Vector>& earlier, const Vector& vector);

}  // namespace sweep
