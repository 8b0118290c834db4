// The model as a worker: this program, started again as `sweep worker`.
#pragma once

#include "harness/worker.h"

namespace sweep {

std::unique_ptr<Worker> make_model_worker(const DeviceOptions& options);

// The process's side. It returns when the channel closes.
void serve_model(const DeviceOptions& options);

}  // namespace sweep
