// Writing a request to the worker, as docs/devices.md describes it.
#pragma once

#include <nlohmann/json.hpp>

#include "harness/devices/call.h"
#include "harness/process/shared_memory.h"
#include "sweeps/json/json_input.h"
#include "sweeps/releases/release.h"

namespace sweep {

struct Request {
    Json message;
    // Where the worker will put the output's values, and the input's if it is to read them back.
    HostTensor output;
    HostTensor input;
};

// The part of a request that depends on the vector alone.
Json describe_call(const Vector& vector, Work work, const Release& release);

// Copies the input into `memory`, which the worker has as `descriptor`, and poisons the room after it.
Request make_request(const Call& call, bool reads_back, SharedMemory& memory, int descriptor, const Release& release);

}  // namespace sweep
