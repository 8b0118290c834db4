// Reading the worker's messages, which docs/devices.md describes. All throw std::exception for a malformed one.
#pragma once

#include "harness/devices/call.h"
#include "harness/devices/device_options.h"
#include "sweeps/json/json_input.h"

namespace sweep {

// From `ready`.
Target read_target(const Json& greeting);

// From `done`, `refused` or `failed`, which came at that stage. The tensors are where the worker was asked to put them.
Answer read_message(const Json& message, Stage stage, const HostTensor& output, const HostTensor& input);

}  // namespace sweep
