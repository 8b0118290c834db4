// The user's Python, asked about functions and for references' values. It opens no device.
#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <string>

#include "harness/devices/ttnn/workspace.h"
#include "harness/process/process.h"
#include "harness/process/shared_memory.h"
#include "sweeps/json/json_input.h"

namespace sweep {

// Threads may share one. Everything throws InputError, with Python's words.
class ReferenceProcess {
public:
    explicit ReferenceProcess(const std::string& python);

    // See references.py for the requests.
    Json ask(const Json& request);
    // Replaces each value by the reference's answer.
    void evaluate(Json request, std::span<double> values);

private:
    Json receive();

    std::recursive_mutex mutex_;
    Workspace workspace_;
    SharedMemory memory_;
    std::unique_ptr<Process> process_;
};

}  // namespace sweep
