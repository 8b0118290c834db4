// An op's reference in Python. One call for each set of scalars answers for every bfloat16 value.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "harness/devices/ttnn/reference_process.h"
#include "sweeps/suites/ops_file.h"

namespace sweep {

// What references.py needs to find the op's function and its reference.
Json naming_request(const OwnOp& own);

// Threads may share one. Everything throws InputError, which names the op and its file.
class PythonReference {
public:
    PythonReference(std::shared_ptr<ReferenceProcess> process, OwnOp own)
        : process_(std::move(process)), own_(std::move(own)) {}

    // Replaces each input by its answer.
    void answer(std::span<double> values, const Scalars& scalars);
    // Whether a value's answer is the same among other neighbours.
    bool is_elementwise();

private:
    const std::vector<double>& table_for(const Scalars& scalars);
    void evaluate(std::span<double> values, const Scalars& scalars);

    std::shared_ptr<ReferenceProcess> process_;
    OwnOp own_;
    std::mutex mutex_;
    std::map<Scalars, std::vector<double>> tables_;
};

}  // namespace sweep
