// An item of a two-tensor op's `activations`, as an op of ours with its params.
#pragma once

#include <nlohmann/json.hpp>

#include "kernels/ops/op.h"
#include "sweeps/json/json_input.h"

namespace sweep {

struct Activation {
    const UnaryOp* op = nullptr;
    Json params = Json::object();
};

// From "UnaryOpType.SILU", "silu", a list of one of those and its numbers, or a UnaryWithParam as TT-NN prints it.
// Throws UnsupportedRecord for one that no vector can say, else InputError.
Activation parse_activation(const Json& json);

}  // namespace sweep
