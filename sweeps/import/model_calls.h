// The calls that real models make, as tt-metal's model tracer and its per-model op lists hold them.
// Each becomes arguments by name: arg0, arg1, ... and keywords. Everything here throws InputError.
#pragma once

#include "sweeps/json/json_records.h"

namespace sweep {

// Calls `take` with each configuration of each operation, as it stands in the file, and the function's name.
void for_each_traced_call(const std::filesystem::path& path,
                          const std::function<void(const Json&, std::string_view function, std::size_t line)>& take);
Json arguments_of_traced_call(const Json& configuration);

// Of {"Name": "clamp", "Attributes": "Tensor[(1, 336)], 0, 511", ...}. The list has only positional arguments.
Json arguments_of_listed_call(const Json& entry);

}  // namespace sweep
