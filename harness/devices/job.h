// One call on a device, and the standard that its output is held to.
#pragma once

#include "kernels/judge/criteria.h"
#include "kernels/judge/expected.h"
#include "sweeps/vector/vector.h"

namespace sweep {

struct Standard {
    VerdictRule rule = VerdictRule::kElements;
    Tolerance tolerance{};
    std::optional<double> least_pcc{};
    // The output's accuracy is measured, also outside the op's documented domain.
    bool measures_accuracy = false;
    // The output must equal its twin's.
    bool twins = false;
    // What the platform does to special values is measured if need be, and is not held against the op.
    bool traits = false;
    bool hashes_output = false;
};

// A plain vector with a stimulus of its own is held to the op's limit of accuracy, and any other to its coarse
// tolerance and its twin. A suite's own tolerance stands in for both.
Standard standard_for(const Vector& vector, const Criteria& criteria);

// The vector's input and its values, for an upload and a download.
Vector transfer_of(const Vector& vector);

struct Job {
    Vector vector{};
    Work work = Work::kOp;
    Standard standard{};
    // Also time the op once its kernels are compiled.
    bool perf = false;
};

}  // namespace sweep
