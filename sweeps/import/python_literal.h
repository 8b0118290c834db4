// Python's str() of plain data, as tt-metal stores its parameters.
#pragma once

#include <string_view>

#include "sweeps/json/json_input.h"

namespace sweep {

// Dicts, lists, tuples, strings, numbers, True, False and None. An enum, written `Layout.TILE` or `<Layout.TILE: 1>`,
// becomes the string "Layout.TILE". Nothing is evaluated. Throws InputError, also past kMaxJsonDepth levels.
Json parse_python_literal(std::string_view text);

}  // namespace sweep
