// The inputs of a script, and the outputs that it takes for right.
#pragma once

#include <optional>
#include <string>

#include "kernels/judge/criteria.h"
#include "results/store/result.h"
#include "sweeps/vector/vector.h"

namespace sweep {

// Python statements.
struct ScriptValues {
    // Sets `values`.
    std::string making;
    // Fails unless `output` is right. Empty where nothing is known to be.
    std::string checking;
    // A block float holds them as they are.
    bool are_exact = true;
};

// `result` is what is to be shown.
ScriptValues inline_values(const Vector& vector, const Criteria& criteria, const Result& result);
ScriptValues values_from_file(const Vector& vector);

// That file: the vector's input, then the least right value of each element, then the greatest.
std::string repro_data(const Vector& vector, const Criteria& criteria, const std::optional<Result>& result);
std::string repro_data_name(const Vector& vector);

}  // namespace sweep
