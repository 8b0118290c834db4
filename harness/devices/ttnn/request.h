// Writing a request to the worker, as docs/devices.md describes it.
#pragma once

#include "harness/devices/job.h"
#include "harness/process/shared_memory.h"
#include "sweeps/json/json_input.h"
#include "sweeps/releases/release.h"

namespace sweep {

struct Request {
    Json message;
    // Where the worker will put the output's values.
    HostTensor output;
};

// The part of a request that depends on the vector alone.
Json describe_call(const Vector& vector, Work work, const Release& release);

// Copies the input into `memory`, which the worker has as `descriptor`, and poisons the room after it.
Request make_request(const Job& job, const HostTensor& input, SharedMemory& memory, int descriptor,
                     const Release& release);

}  // namespace sweep
