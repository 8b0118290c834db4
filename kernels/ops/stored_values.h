// Scalars that are more than a number. Each distinct value is kept once, for the life of the process, and Scalars hold
// its place. Places differ between processes, so only the JSON may be stored or sent. Any thread may call these.
#pragma once

#include <string>
#include <vector>

#include "kernels/ops/op.h"

namespace sweep {

// One op of a unary_chain.
struct ChainStep {
    // The member of ttnn.UnaryOpType, and what ttnn.UnaryWithParam is given after it.
    std::string_view type;
    std::vector<double> arguments;
    std::string_view op;
    Scalars scalars;
};

struct StoredValue {
    ScalarKind kind;
    // Canonical: it is part of vectors' ids.
    std::string json;
    std::vector<double> numbers{};
    std::vector<ChainStep> steps{};
};

double store_value(StoredValue value);
double store_numbers(std::vector<double> numbers);
const StoredValue& stored_value(double place);

// A number as the canonical JSON has it. kNone is null.
std::string number_json(double value, bool integer);

}  // namespace sweep
