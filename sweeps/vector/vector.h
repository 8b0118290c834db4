// A vector: everything that one trial of an op depends on.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include <tuple>
#include "kernels/inputs/stimulus.h"
#include "shard_spec/placement.h"

namespace sweep {

// The last two go through `output_tensor`.
enum class OutputMode : std::uint8_t { kNew, kPreallocated, kInPlace };
template <>
inline constexpr auto kNames<OutputMode> = std::to_array<std::string_view>({"new", "preallocated", "in_place"});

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

    Extent tile = kUsualTile;
    OutputMode output = OutputMode::kNew;
    // The op's working dtype, if not given.
    std::optional<DType> output_dtype{};
    // The input's, if not given. Only a preallocated output can have another shape, and that is illegal.
    std::optional<Shape> output_shape{};
    std::optional<Grid> sub_core_grids{};
    // At most one call, which comes just before this one, on an empty program cache.
    std::vector<Vector> after{};

    DType working_dtype() const { return op == nullptr ? dtype : op->working_dtype(dtype, params); }
    DType result_dtype() const { return output_dtype.value_or(working_dtype()); }
    Placement input_placement() const { return {shape, dtype, layout, memory, tile}; }
    Placement output_placement() const {
        return {shape, result_dtype(), layout, output_memory ? *output_memory : memory, tile};
    }
    // The input alone, with no op.
    Vector tensor() const { return {.shape = shape, .dtype = dtype, .layout = layout, .memory = memory, .tile = tile}; }
    InputSpec input_spec() const { return {op, op->in_effect(params), dtype, stimulus, seed, output_dtype}; }
};

// Every field but the op, for sending a vector to another process.
template <typename SomeVector>
auto fields_of(SomeVector& vector) {
    auto& [op, params, shape, dtype, layout, memory, output_memory, stimulus, seed, tile, output, output_dtype,
           output_shape, sub_core_grids, after] = vector;
    return std::tie(params, shape, dtype, layout, memory, output_memory, stimulus.kind, stimulus.range, seed, tile,
                    output, output_dtype, output_shape, sub_core_grids, after);
}

// Vectors are streamed, so that a million of them need not be held.
using VectorSink = std::function<void(Vector&&)>;

// Keys sorted, no spaces, `params` filled in, and each key that may be missing left out at its default.
std::string canonical_json(const Vector& vector);
std::string canonical_json(const Memory& memory);
std::string canonical_json(const Stimulus& stimulus);
// As a list of core ranges.
std::string canonical_json(const Grid& grid);
std::string params_json(const Vector& vector);

// XXH3-64 of the canonical JSON.
using VectorId = std::uint64_t;
VectorId vector_id(const Vector& vector);
VectorId vector_id(std::string_view canonical);
// Vectors with one key share compiled kernels on the real runtime: the reader and the writer, or the compute kernel.
std::uint64_t tensor_kernel_key(const Vector& vector);
std::uint64_t compute_kernel_key(const Vector& vector);

// All 16 hex digits, and the 8 that are printed for people.
std::string id_text(VectorId id);
std::string short_id(VectorId id);

// "[2,1,128,128] bfloat16 TILE, BLOCK COL_MAJOR on 2x4"
std::string describe(const Vector& vector);

}  // namespace sweep
