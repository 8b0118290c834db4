// One vector to try, and the standard that its output is held to.
#pragma once

#include "kernels/judge/criteria.h"
#include "kernels/judge/expected.h"
#include "sweeps/vector/vector.h"

namespace sweep {

struct Standard {
    VerdictMethod method = VerdictMethod::kElements;
    Tolerance tolerance{};
    std::optional<double> least_pcc{};
    // The output's accuracy is measured, also outside the op's documented domain.
    bool measures_accuracy = false;
    // The output must equal its twin's.
    bool twins = false;
    // What the platform does to special values is measured if need be, and is not held against the op.
    bool traits = false;
    // The guards and the input must be seen unchanged, as far as the device can read them.
    bool surroundings = false;
};

// A plain vector with a stimulus of its own is held to the op's limit of accuracy, and any other to its coarse
// tolerance and its twin. A recorded call is held to both the limit and its twin. A suite's own tolerance stands in for
// the limit and the coarse one.
Standard standard_for(const Vector& vector, const Criteria& criteria);

// The vector's input and its values, for an upload and a download.
Vector transfer_of(const Vector& vector);

// `identity` on a plain tensor of the vector's shape and dtype.
Vector identity_like(const Vector& vector);

struct Job {
    Vector vector{};
    Work work = Work::kOp;
    Standard standard{};
    // Also time the op once its kernels are compiled.
    bool perf = false;

    bool has_reference() const { return work == Work::kTransfer || vector.op->has_reference(); }
    // An op with no reference has nothing else to be held to, so even a plain vector of it is called twice.
    bool needs_twin() const;
    // The dtype in which to ask what the platform does to special values, if the job may meet any.
    std::optional<DType> traits_dtype() const;
};

// Calls that have the kernels of those which judging the job may take.
std::vector<Vector> possible_side_calls(const Job& job);

}  // namespace sweep
