// Reading the worker's messages, which docs/devices.md describes. All throw std::exception for a malformed one.
#pragma once

#include "harness/devices/device_options.h"
#include "harness/devices/verdict.h"
#include "harness/process/shared_memory.h"
#include "sweeps/json/json_input.h"

namespace sweep {

// From `ready`.
Target read_target(const Json& greeting);

// From `done` or `refused`. Only a refusal, at that stage, sets the status.
Result read_figures(const Json& answer, Stage stage);

// From `done`. `memory` holds the input, and after it the output.
Output read_output(const Json& answer, const SharedMemory& memory, const HostTensor& input);

}  // namespace sweep
