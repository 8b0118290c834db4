// The workers of a run.
#pragma once

#include <list>

#include "harness/trial/worker.h"

namespace sweep {

class WorkerPool {
public:
    // By default a worker for each device id, or on the model without ids, for each core.
    WorkerPool(const DeviceOptions& options, std::vector<std::int64_t> device_ids, std::optional<std::int64_t> jobs);

    // Opens the devices, once. One that does not open is left out, with a note, as long as another does. Throws
    // InputError or MachineError.
    const Target& open();

    std::list<Worker>& workers() { return workers_; }
    SimulatorLimits& limits() { return *limits_; }
    const std::vector<std::string>& notes() const { return notes_; }

private:
    DeviceOptions options_;
    std::vector<std::int64_t> device_ids_;
    std::size_t jobs_;
    std::shared_ptr<SimulatorLimits> limits_ = std::make_shared<SimulatorLimits>();
    std::list<Worker> workers_;
    std::optional<Target> info_;
    std::vector<std::string> notes_;
};

}  // namespace sweep
