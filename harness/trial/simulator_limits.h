// What a simulator does with an op and dtype on one plain tile: in DRAM or, should the fault lie in reading DRAM, on
// one core.
#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "harness/trial/evidence.h"
#include "results/store/simulator_record.h"

namespace sweep {

// The workers of a run share one.
class SimulatorLimits {
public:
    using Ask = std::function<Account(const Vector&)>;

    // Before any other use.
    void remember(SimulatorRecord record) { record_ = std::move(record); }

    // The plain tile that speaks for the vector: the first on which the simulator stops, or else the last.
    PlainTile plain_tile(const Vector& vector, const Ask& ask);
    // The same, if the simulator is already known to stop on it, and never to have run it.
    std::optional<PlainTile> known_stop(const Vector& vector) const;

private:
    bool ran_before(const Vector& vector, const Vector& plain) const;

    SimulatorRecord record_;
    mutable std::mutex mutex_;
    // By the id of the plain vector.
    std::map<VectorId, Account> accounts_;
    bool any_stop_ = false;
};

}  // namespace sweep
