// The real runtime as a worker: a Python process that uploads, calls and downloads. docs/devices.md has the protocol.
#pragma once

#include "harness/devices/worker_process.h"

namespace sweep {

std::unique_ptr<WorkerProcess> make_ttnn_process(const DeviceOptions& options);

}  // namespace sweep
