// A vector: everything that one trial of an op depends on.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include <tuple>
#include "kernels/inputs/stimulus.h"
#include "shard_spec/placement.h"

namespace sweep {

struct Vector {
    // Null only for `explain`, which also takes a tensor alone.
    const UnaryOp* op = nullptr;
    Scalars params{};
    Shape shape{};
    DType dtype = DType::kBfloat16;
    Layout layout = Layout::kTile;
    Memory memory{};
    // The input's memory, if not given.
    std::optional<Memory> output_memory{};
    Stimulus stimulus{};
    std::uint64_t seed = 0;

    Placement input_placement() const { return {shape, dtype, layout, memory}; }
    Placement output_placement() const { return {shape, dtype, layout, output_memory ? *output_memory : memory}; }
    InputSpec input_spec() const { return {op, op->in_effect(params), dtype, stimulus, seed}; }
};

// Every field but the op, for sending a vector to another process.
template <typename SomeVector>
auto fields_of(SomeVector& vector) {
    auto& [op, params, shape, dtype, layout, memory, output_memory, stimulus, seed] = vector;
    return std::tie(params, shape.dims, dtype, layout, memory, output_memory, stimulus.kind, stimulus.range, seed);
}

// Vectors are streamed, so that a million of them need not be held.
using VectorSink = std::function<void(Vector&&)>;

// Keys sorted, no spaces, `params` filled in, and `output_memory`, `seed` and `stimulus` left out at their defaults.
std::string canonical_json(const Vector& vector);
std::string canonical_json(const Memory& memory);
std::string canonical_json(const Stimulus& stimulus);
std::string params_json(const Vector& vector);

// XXH3-64 of the canonical JSON.
using VectorId = std::uint64_t;
VectorId vector_id(const Vector& vector);
VectorId vector_id(std::string_view canonical);
// All 16 hex digits, and the 8 that are printed for people.
std::string id_text(VectorId id);
std::string short_id(VectorId id);

// "[2,1,128,128] bfloat16 TILE, BLOCK COL_MAJOR on 2x4"
std::string describe(const Vector& vector);

}  // namespace sweep
