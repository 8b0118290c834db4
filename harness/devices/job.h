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
};

struct Job {
    Vector vector{};
    Work work = Work::kOp;
    Standard standard{};
    // Also time the op once its kernels are compiled.
    bool perf = false;
};

}  // namespace sweep
