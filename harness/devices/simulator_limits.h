// Telling what a simulator cannot do from a fault that it has caught. Its own words do not: a stray read stops it
// with the same ones as a missing feature. What tells is whether it runs the op and dtype on one plain tile, in
// DRAM or, should the fault lie in reading DRAM, on one core.
#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "results/store/result.h"
#include "sweeps/vector/vector.h"

namespace sweep {

// The workers of a run share one.
class SimulatorLimits {
public:
    // The `not_run` result for a vector that a limit already learnt covers.
    std::optional<Result> covering(const Vector& vector) const;
    // Turns the stop on `vector` into a crash or a limit. `run` tries a plain vector, if that is still needed.
    Result explain(const Vector& vector, Result stop, const std::function<Result(const Vector&)>& run);

private:
    mutable std::mutex mutex_;
    // By plain vector: the simulator's words if it stopped, and otherwise nothing.
    std::map<VectorId, std::string> words_;
    bool any_limit_ = false;
};

}  // namespace sweep
