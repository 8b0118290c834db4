// What the name of one of tt-metal's sweeps, or of a traced function, says about its records.
#pragma once

#include <string>

#include "sweeps/vector/vector.h"

namespace sweep {

struct TtMetalModule {
    // Null if we have none.
    const UnaryOp* op = nullptr;
    // Each record holds all the arguments of a call and nothing else, so none may be ignored or made up.
    bool is_traced = false;
    OutputMode output = OutputMode::kNew;
    // Its vectors tell an int from a float, and a scalar that is left out from one that is given its default.
    bool is_verbatim = false;
};

// "eltwise.unary.hardswish.hardswish_sharded" or "model_traced.gelu_model_traced".
TtMetalModule find_tt_metal_module(std::string_view name);

// "ttnn.gelu", "ttnn::multiply_", or PyTorch's "mul" or "__rsub__".
TtMetalModule find_traced_function(std::string_view name);

// The name that tt-metal has, or would have, for the sweep of this vector.
std::string tt_metal_module_name(const Vector& vector);

}  // namespace sweep
