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

// The op as an activation of `ttnn.add(x, zeros)`: of the sum, or of x.
enum class Fusion : std::uint8_t { kNone, kOutput, kInput };
template <>
inline constexpr auto kNames<Fusion> = std::to_array<std::string_view>({"none", "output", "input"});

// A tensor that the call is given. A gradient's values follow from the input's: see incoming_gradient.h.
struct Operand {
    enum class Role : std::uint8_t { kInput, kGradient, kZeros };

    Role role;
    Placement placement;
};
template <>
inline constexpr auto kNames<Operand::Role> = std::to_array<std::string_view>({"input", "gradient", "zeros"});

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
    // The rows and columns that each batch of a TILE input has beyond the least padding, and what all padding holds.
    Extent extra_padding{};
    double pad_value = 0;
    Fusion fused = Fusion::kNone;
    // The input's memory, if not given.
    std::optional<Memory> grad_memory{};
    ScalarTypes scalar_types{};

    DType working_dtype() const { return op == nullptr ? dtype : op->working_dtype(dtype, params, scalar_types); }
    DType result_dtype() const { return output_dtype.value_or(working_dtype()); }
    bool has_own_padding() const { return extra_padding != Extent{} || pad_value != 0; }
    // The input's shape with its padding. It has two dimensions at least.
    Shape padded_shape() const;
    Placement input_placement() const { return {shape, dtype, layout, memory, tile, extra_padding}; }
    // The runtime chooses the padding of a new output, and checks its memory config against the least.
    Placement output_placement() const {
        return {shape,  result_dtype(),
                layout, output_memory ? *output_memory : memory,
                tile,   output == OutputMode::kNew ? Extent{} : extra_padding};
    }
    // In the order of the call.
    std::vector<Operand> operands() const;
    // The input alone, with no op.
    Vector tensor() const {
        return {.shape = shape,
                .dtype = dtype,
                .layout = layout,
                .memory = memory,
                .tile = tile,
                .extra_padding = extra_padding,
                .pad_value = pad_value};
    }
    // All that the compute kernel depends on, with no tensor.
    Vector function() const {
        return {.op = op,
                .params = params,
                .dtype = dtype,
                .output_dtype = output_dtype,
                .fused = fused,
                .scalar_types = scalar_types};
    }
    InputSpec input_spec() const {
        return {op, op->in_effect(params), dtype, stimulus, seed, output_dtype, scalar_types};
    }
};

// Every field but the op, for sending a vector to another process.
template <typename SomeVector>
auto fields_of(SomeVector& vector) {
    auto& [op, params, shape, dtype, layout, memory, output_memory, stimulus, seed, tile, output, output_dtype,
           output_shape, sub_core_grids, after, extra_padding, pad_value, fused, grad_memory, scalar_types] = vector;
    return std::tie(params, shape, dtype, layout, memory, output_memory, stimulus.kind, stimulus.range, seed, tile,
                    output, output_dtype, output_shape, sub_core_grids, after, extra_padding, pad_value, fused,
                    grad_memory, scalar_types);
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
// The scalars that are sent as another type than the usual one: {"exponent":"int"}. Empty if there are none.
std::string scalar_types_json(const Vector& vector);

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
