// Making a failure as small as it can be: one vector, or the sequence of vectors that it takes.
#pragma once

#include <functional>
#include <vector>

#include "harness/investigate/smaller.h"
#include "harness/trial/worker.h"

namespace sweep {

// Keeps each smaller vector that a pass offers and that `fails`, until no pass has one. Returns `start` and those.
std::vector<Vector> shrink_steps(const Vector& start, std::span<const Reduction> passes, const Chip& chip,
                                 const std::function<bool(const Vector&)>& fails);

struct Shrunk {
    // The last is the one that fails.
    std::vector<Vector> vectors;
    Result result;
};

// `failure` is what `vector` gives in a fresh worker. The answer has the same symptom there, and meets `condition`.
Shrunk shrink_vector(Worker& worker, const Vector& vector, const Result& failure, const std::string& condition = "1");

// The last one's result in a fresh worker, which is `not_run` if the budget is spent.
using SequenceTest = std::function<Result(const std::vector<Vector>&)>;

// `vector` passes alone, and failed after `earlier`. Empty if it does not fail after them again.
std::optional<Shrunk> shrink_sequence(const SequenceTest& test, const std::vector<Vector>& earlier,
                                      const Vector& vector);

}  // namespace sweep
