// An item of a two-tensor op's `activations`, as an op of ours with its params; and a step of a chain.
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

// The same as a step of a vector's `ops_chain`: ["LEAKY_RELU", 0.1]. Throws InputError.
Json chain_step_from_ttnn(const Json& json);

}  // namespace sweep
