// What data a vector is given.
#pragma once

#include <optional>

#include "kernels/ops/op.h"

namespace sweep {

struct Stimulus {
    enum class Kind : std::uint8_t {
        // Inside the op's `inputs`, and dense around its knees.
        kDefault,
        // Uniform, as tt-metal draws them: from -100 to 100 unless `range` says otherwise.
        kUniform,
        // Element i has the bfloat16 bits i mod 65,536.
        kExhaustive,
        // Each of these mixes one class of special value into default data.
        kNan,
        kInfinities,
        kNegativeZero,
        kSubnormals,
        // The largest and smallest normal numbers; for an integer dtype, its limits.
        kExtremes,
        // Every sign and exponent of a float, or every length of an integer: see magnitudes.h.
        kMagnitudes,
        // One part in 4,096 of all float32 values, or all those of `range`: see slices.h.
        kSlice,
        // As the default, in the range that a program's inputs had, and dense at its ends too.
        kRecorded,
    };

    Kind kind = Kind::kDefault;
    // Stands in for the op's `inputs`.
    std::optional<Interval> range{};

    bool mixes_special_values() const { return kind >= Kind::kNan && kind <= Kind::kExtremes; }
    // It steps through the dtype, whatever the op's usual inputs are.
    bool covers_dtype() const { return kind == Kind::kExhaustive || kind == Kind::kMagnitudes || kind == Kind::kSlice; }
    bool operator==(const Stimulus&) const = default;
};
template <>
inline constexpr auto kNames<Stimulus::Kind> = std::to_array<std::string_view>({"default", "uniform", "exhaustive",
                                                                                "nan", "infinities", "negative_zero",
                                                                                "subnormals", "extremes", "magnitudes",
                                                                                "slice", "recorded"});

// Element i of the input depends on these and on i alone.
struct InputSpec {
    const UnaryOp* op;
    Scalars scalars;
    DType dtype;
    Stimulus stimulus;
    std::uint64_t seed;
    // No input depends on these.
    std::optional<DType> output_dtype{};
    ScalarTypes scalar_types{};

    DType working_dtype() const { return op->working_dtype(dtype, scalars, scalar_types); }
    DType result_dtype() const { return output_dtype.value_or(working_dtype()); }
};

// Writes elements [first, first + count) in host form (see host_tensor.h) to `destination`. Both are multiples of 16.
// Block floats come quantised in blocks of 16 that start at element 0.
void generate_input(const InputSpec& spec, std::int64_t first, std::int64_t count, std::byte* destination);

// Quantises block-float inputs, 16 at a time, and keeps them within the range that they were drawn from.
void quantise_inputs(const InputSpec& spec, float* values, std::int64_t count);

}  // namespace sweep
