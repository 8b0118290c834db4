// A vector as Python that needs only torch and ttnn, and that fails as the vector did.
#pragma once

#include "harness/investigate/subject.h"
#include "kernels/judge/criteria.h"

namespace sweep {

struct ScriptPlan {
    const Subject& subject;
    // These are run first, in the same process.
    const std::vector<Vector>& earlier;
    Criteria criteria{};
};

// To paste into a ticket. Its tensor repeats a few of the run's inputs, from around the worst element.
std::string inline_script(const ScriptPlan& plan);

// For pytest, on the run's very inputs, which it reads from files of repro_data. It runs on `simulator`, where there is
// such a file, unless it is given another.
std::string repro_test(const ScriptPlan& plan, const std::string& simulator);
std::string repro_test_name(const Vector& vector);

}  // namespace sweep
