// How one vector's output changed between two results, input by input.
#pragma once

#include "results/store/database.h"
#include "results/store/result.h"
#include "sweeps/vector/vector.h"

namespace sweep {

struct InputGroup {
    std::int64_t count = 0;
    // A few stretches that hold those of them that are numbers, in rising order.
    std::vector<Interval> where{};
};

struct InputChanges {
    // Nearer to the reference, or now within the limit of accuracy.
    InputGroup better{};
    InputGroup worse{};
    // Those of `worse` that have left the limit, or are further outside it.
    InputGroup outside{};
};

// Empty unless both results have their outputs stored, with one reference.
std::optional<InputChanges> compare_outputs(Database& database, const Vector& vector, const Result& before,
                                            const Result& after);

// "12 inputs better, in [1, 2]; 3 inputs worse, in [-8, -4]"
std::string describe_input_changes(const InputChanges& changes, DType dtype);
// "3 inputs newly or further outside the limit of accuracy, in [-8, -4]". Empty if there is none.
std::string describe_inputs_outside(const InputChanges& changes, DType dtype);

}  // namespace sweep
