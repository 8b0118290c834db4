// The TT-NN call that a vector stands for. The worker makes it, and `explain` and `repro` print it.
//
// Its parts are expressions in JSON. {"name": N} is `ttnn.N`, {"function": F, "arguments": [...], "keywords": {...}}
// is a call of `ttnn.F`, and anything else is itself.
#pragma once

#include "sweeps/json/json_input.h"
#include "sweeps/vector/vector.h"

namespace sweep {

// The function and its scalars, without the tensor and its memory config. Scalars that are kNone are left out.
Json op_call(const Vector& vector);
// Whether op_call has more than numbers under keywords, which is all that a worker of protocol 1 can pass.
bool needs_expressions(const Vector& vector);
Json memory_config_call(const Memory& memory, const Shape& shape);

std::string python_text(const Json& expression);
// "ttnn.clamp(tensor, min=0.5, memory_config=config)"
std::string python_op_call(const Vector& vector, std::string_view tensor, std::string_view config);

// "aten.polygamma(x, n=2) -> ttnn.polygamma(x, k=2), bfloat16 in and out". For a dtype that the op cannot take, it
// says that there is no lowering: nothing is ever cast.
std::string describe_lowering(const Vector& vector);

}  // namespace sweep
