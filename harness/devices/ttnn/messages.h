// Reading the worker's messages, which docs/devices.md describes. All throw std::exception for a malformed one.
#pragma once

#include "harness/devices/device_options.h"
#include "harness/devices/verdict.h"

#include "sweeps/json/json_input.h"

namespace sweep {

// From `ready`.
Target read_target(const Json& greeting);

// From `done` or `refused`. Only a refusal, at that stage, sets the status.
Result read_figures(const Json& answer, Stage stage);

// From `done`. `values` is where the worker was asked to put them.
Output read_output(const Json& answer, const HostTensor& values);

}  // namespace sweep
