// The model as a worker: this program, started again as `sweep worker`.
#pragma once

#include "harness/devices/worker_process.h"

namespace sweep {

std::unique_ptr<WorkerProcess> make_model_process(const DeviceOptions& options);

// The process's side. It returns when the channel closes.
void serve_model(const DeviceOptions& options);

}  // namespace sweep
