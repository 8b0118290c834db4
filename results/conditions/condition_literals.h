// The texts that a condition compares a fact with, so that a misspelt name can be pointed out.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace sweep {

// The literals and patterns that `sql` holds against `column` (with =, !=, IS, IN, LIKE or GLOB), and that match none
// of `values`. It sees only a bare column beside a literal.
std::vector<std::string> unmatched_literals(std::string_view sql, std::string_view column,
                                            std::span<const std::string_view> values);

}  // namespace sweep
