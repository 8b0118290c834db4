// TT-NN's enums, grids and memory configs as tt-metal's tools write them, to and from the JSON of our vectors.
// Everything here throws InputError, and UnsupportedRecord for what a vector cannot hold.
#pragma once

#include <span>
#include <string>

#include "shard_spec/placement.h"
#include "sweeps/json/json_input.h"

namespace sweep {

// The data in a value, whether that is JSON, Python's str() of it, or an object's `type` with its `repr` or `value`.
// C++'s nullopt is null. Other text stays as it is.
Json plain_value(const Json& value);

// "DataType.BFLOAT16", "DataType::BFLOAT16" and "ttnn.bfloat16" end in the name. Some versions store the number.
std::string enum_name(const Json& value, std::string_view what, std::span<const std::string_view> by_number = {});

// The whole numbers in a text such as "{32, 64}". A list is returned as it is.
Json numbers_in(const Json& value);

std::string dtype_from_ttnn(const Json& dtype);
std::string layout_from_ttnn(const Json& layout);
Json shape_from_ttnn(const Json& shape);
Json grid_from_ttnn(const Json& core_range_set);
Json memory_from_ttnn(const Json& memory_config);

std::string dtype_to_ttnn(DType dtype);
Json grid_to_ttnn(const Grid& grid);
Json memory_to_ttnn(const Placement& placement);

}  // namespace sweep
