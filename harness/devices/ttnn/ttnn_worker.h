// The real runtime as a worker: a Python process that uploads, calls and downloads. docs/devices.md has the protocol.
#pragma once

#include "harness/worker.h"

namespace sweep {

std::unique_ptr<Worker> make_ttnn_worker(const DeviceOptions& options);

}  // namespace sweep
