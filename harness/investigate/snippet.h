// A failure as a short Python script that needs no file beside it.
#pragma once

#include <string>

#include "results/store/result.h"
#include "sweeps/vector/vector.h"

namespace sweep {

// It ends in an error as long as the fault is there. `earlier` are run first.
std::string python_snippet(const Vector& vector, const Result& result, const std::vector<Vector>& earlier);

}  // namespace sweep
