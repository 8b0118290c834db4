// Rows of text, set in columns.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sweep {

// `sides` has '<' or '>' for each column: the side that its cells keep to. Columns past its end keep to the right.
std::string format_columns(const std::vector<std::vector<std::string>>& rows, std::string_view sides);

}  // namespace sweep
