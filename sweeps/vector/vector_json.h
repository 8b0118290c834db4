// Vectors from JSON. Everything here throws InputError.
#pragma once

#include "sweeps/json/json_input.h"
#include "sweeps/vector/scalar_json.h"
#include "sweeps/vector/vector.h"

namespace sweep {

// Every JSON reader holds a seed up to this exactly.
constexpr std::int64_t kMaxSeed = (std::int64_t{1} << 53) - 1;

struct VectorDefaults {
    // For a vector that names none.
    const UnaryOp* op = nullptr;
    std::uint64_t seed = 0;
    bool op_is_optional = false;
    // The vector was stored, so an op that nobody has declared is no typing error.
    bool is_stored = false;
};

// Takes a vector, or an object with one under "vector".
Vector parse_vector(const Json& json, const VectorDefaults& defaults = {});
// For a stored vector.
Vector parse_vector_text(std::string_view text);

Shape parse_shape(const Json& json);
Grid parse_grid(const Json& json);
Memory parse_memory(const Json& json);
// [height, width], each from 1 to `most`.
Extent parse_extent(const Json& json, std::string_view what, std::int64_t most);
Stimulus parse_stimulus(const Json& json);
// Scalars that `json` leaves out have their defaults, but an optional one beside a given one is None.
Scalars parse_params(const Json& json, const UnaryOp& op);
// ATen's name for an op with one of its optional scalars ends in that scalar's name: aten.clamp_min has no `max`.
// Under such a name the others become None; under any other, `values` stay as they are.
Scalars narrow_to_name(std::string_view name, const UnaryOp& op, Scalars values);
// Of an op's several optional scalars, those not `given` become None if any is, and one must be left.
void unset_optional_scalars(const UnaryOp& op, const std::vector<bool>& given, Scalars& values);
// The place in `op.scalars` of the one with this name, in our words, TT-NN's or ATen's. The second throws for none.
std::optional<std::size_t> find_scalar(const UnaryOp& op, std::string_view name);
std::size_t scalar_slot(const UnaryOp& op, std::string_view name);
// [low, high], finite and in order.
Interval parse_range(const Json& json, std::string_view what);

}  // namespace sweep
