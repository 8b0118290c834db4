// One scalar of any kind, from and to JSON. Parsing throws InputError, but leaves ScalarSpec::allowed to the rules.
#pragma once

#include "kernels/ops/op.h"
#include "sweeps/json/json_input.h"

namespace sweep {

double parse_scalar(const Json& json, const ScalarSpec& spec);
// As a flag or a table gives it: JSON, Python's True, False and None, a bare name, or a list without brackets.
double parse_scalar_text(std::string_view text, const ScalarSpec& spec);

// Canonical: it is part of vectors' ids.
std::string scalar_json(double value, const ScalarSpec& spec);
std::string params_json(const UnaryOp& op, const Scalars& values);

}  // namespace sweep
