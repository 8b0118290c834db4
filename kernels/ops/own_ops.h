// Ops outside the catalogue: those that a user declares, and those that only a stored vector names.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/ops/op.h"

namespace sweep {

// Letters, digits, underscores and dots, as in a Python attribute's path. Such text is safe in JSON, code and paths.
bool is_dotted_name(std::string_view text);

// A copy that lives as long as the process, for the views in an op's record.
std::string_view lasting(std::string_view text);

// An op with the usual tolerance and no reference, whose params take any JSON. Throws InputError for a bad name.
UnaryOp own_op(std::string_view name, const std::vector<std::string>& params);

// From now on find_op knows it. The caller may complete the record until a worker uses it. Throws InputError if the
// name is taken.
UnaryOp& declare_op(UnaryOp op);
std::vector<UnaryOp*> declared_ops();

// The declared op with this name and these params, or else one that cannot run.
const UnaryOp& stored_op(std::string_view name, std::vector<std::string> params);

// A number for any op. Only those of the catalogue mean the same to another process.
std::size_t number_of(const UnaryOp& op);
const UnaryOp& op_numbered(std::size_t number);

}  // namespace sweep
