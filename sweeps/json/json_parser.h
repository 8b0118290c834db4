// Parsing JSON within limits, and remembering on which line each value stands.
#pragma once

#include <unordered_map>

#include "sweeps/json/json_input.h"

namespace sweep {

// From 1.
using JsonLines = std::unordered_map<const Json*, std::int64_t>;

// As parse_json. `lines` holds while `root` stays as it is.
void parse_json_into(Json& root, std::string_view text, JsonLines& lines);

}  // namespace sweep
