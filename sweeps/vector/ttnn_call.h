// The TT-NN call that a vector stands for. The worker makes it, and `explain` and `repro` print it.
//
// Its parts are expressions in JSON. {"name": N} is `ttnn.N`, {"function": F, "arguments": [...], "keywords": {...}}
// is a call of `ttnn.F`, or of F if that is "module:attribute". Anything else is itself.
#pragma once

#include "sweeps/json/json_input.h"
#include "sweeps/vector/vector.h"

namespace sweep {

// The function, its scalars and its cores, without the operands and the output. Scalars that are kNone are left out.
Json op_call(const Vector& vector);
// What a worker must have to make a call. Protocol 1 has only the first keys and dtypes of a vector, and passes only
// numbers, under keywords. The others are its extensions, and each needs the one before it.
enum class WorkerLevel : std::uint8_t { kProtocol1, kForms, kOperands };
template <>
inline constexpr auto kNames<WorkerLevel> = std::to_array<std::string_view>({"", "forms", "operands"});
WorkerLevel worker_level_for(const Vector& vector);

// Null for the usual tile.
Json tile_call(const Vector& vector);
Json memory_config_call(const Placement& placement);

std::string python_text(const Json& expression);
// "ttnn.clamp(tensor, min=0.5, memory_config=config)", where `output` is the last argument. Each other operand
// is named by its role.
std::string python_op_call(const Vector& vector, std::string_view tensor, std::string_view output);
// "ttnn.clamp", or "my_package.ops.gate".
std::string python_function(const UnaryOp& op);

// "aten.polygamma(x, n=2) -> ttnn.polygamma(x, k=2), bfloat16 in and out". For a dtype that the op cannot take, it
// says that there is no lowering: nothing is ever cast.
std::string describe_lowering(const Vector& vector);

}  // namespace sweep
