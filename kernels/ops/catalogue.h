// Every op that can be swept.
#pragma once

#include <span>
#include <string_view>

#include <string>
#include <vector>
#include "kernels/ops/op.h"

namespace sweep {

// Sorted by name.
std::span<const UnaryOp> catalogue();

// Those, and then the ones that the user has declared.
std::vector<const UnaryOp*> known_ops();

// One of known_ops(), by its name or an alias, in any letter case. Null if there is none.
const UnaryOp* look_up_op(std::string_view name);
// Throws InputError, with the nearest name of an op or among `others`.
const UnaryOp& find_op(std::string_view name, std::span<const std::string> others = {});

}  // namespace sweep
