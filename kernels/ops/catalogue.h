// Every op that can be swept.
#pragma once

#include <span>
#include <string_view>

#include "kernels/ops/op.h"

namespace sweep {

// Sorted by name.
std::span<const UnaryOp> catalogue();

// By its name or an alias, in any letter case. Throws InputError, with the nearest name.
const UnaryOp& find_op(std::string_view name);

}  // namespace sweep
