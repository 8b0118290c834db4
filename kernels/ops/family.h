// What the records of every family share.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "kernels/formats/formats.h"
#include "kernels/ops/op.h"

namespace sweep {

using Family = std::vector<UnaryOp>;

// Each appends its records.
void add_activations(Family& ops);
void add_arithmetic(Family& ops);
void add_compositions(Family& ops);
void add_exponentials(Family& ops);
void add_piecewise(Family& ops);
void add_predicates(Family& ops);
void add_rounding(Family& ops);
void add_special_functions(Family& ops);
void add_structural(Family& ops);
void add_trigonometry(Family& ops);
void add_with_scalar(Family& ops);
// These start from the records of the forward ops, so they come last.
void add_piecewise_gradients(Family& ops);
void add_smooth_gradients(Family& ops);

constexpr Interval kPositive{kSmallestNormal, kInfinity};

inline std::vector<DType> floats_and(std::initializer_list<DType> integers) {
    std::vector<DType> dtypes = UnaryOp{.name = ""}.dtypes;
    dtypes.insert(dtypes.end(), integers);
    return dtypes;
}

inline std::vector<DType> every_integer() {
    return {DType::kInt32, DType::kUint8, DType::kUint16, DType::kUint32};
}

// A kernel that keeps its scalar in 16 bits takes this for 1, which is 2,049 ULPs of float32 away. It needs every bit.
constexpr double kHairAboveOne = 1 + 0x1p-12 + 0x1p-23;
// A kernel that passes this through float32 loses its last bit.
constexpr double kLargeInteger = 0x1p24 + 1;
// A kernel that compares uint32 as int32 takes this for a negative number.
constexpr double kBeyondInt32 = 3e9;

inline ScalarSpec fast_mode() {
    return {.name = "fast_and_approximate_mode", .default_value = kNone, .kind = ScalarKind::kFlag};
}

inline ScalarSpec rounding_mode() {
    return {
        .name = "rounding_mode", .default_value = kNone, .kind = ScalarKind::kMember, .members = {"trunc", "floor"}};
}

// `mode` is a value of rounding_mode().
inline double round_quotient(double quotient, double mode) {
    if (std::isnan(mode)) {
        return quotient;
    }
    return mode == 0 ? std::trunc(quotient) : std::floor(quotient);
}

// The low 64 bits, which hold those of every dtype.
inline std::int64_t wrapped_product(std::int64_t left, std::int64_t right) {
    return static_cast<std::int64_t>(static_cast<std::uint64_t>(left) * static_cast<std::uint64_t>(right));
}

inline bool in_every_dtype(DType /*dtype*/) {
    return true;
}

inline std::vector<double> knee_at_scalar(const Scalars& s) {
    return {s[0]};
}

// TT-NN takes its scalars as float32, and an input can fall between that and the number that the user typed.
inline double as_float32(double scalar) {
    return static_cast<float>(scalar);
}

// For knees that no scalar moves.
template <int... kPoints>
std::vector<double> knees_at(const Scalars& /*scalars*/) {
    return {kPoints...};
}

// TT-NN's documentation bounds no op's error, so tolerances come from the method and the format. One step of bfloat16
// is at most this fraction of a value, and the device truncates, so each operation can lose a whole one.
constexpr double kStep = 0x1p-7;

constexpr std::string_view kSelectsReason = "Exact: the result is the input, a scalar or a constant.";
constexpr std::string_view kRepresentableReason = "Exact: the format holds the result.";

constexpr Tolerance kOneOperation{.absolute = kSmallestNormal, .relative = 2 * kStep};
constexpr std::string_view kOneOperationReason =
    "One operation: a bfloat16 step for its operand and one for its result, which may underflow to 0.";

constexpr Tolerance kApproximation{.absolute = kSmallestNormal, .relative = 4 * kStep};
constexpr std::string_view kApproximationReason =
    "An approximation made for bfloat16: four steps (the last two bits), and the result may underflow to 0.";

constexpr Tolerance kCancellation{.absolute = 2 * kStep, .relative = 4 * kStep};
constexpr std::string_view kCancellationReason =
    "An approximation made for bfloat16, from terms of about 1 that cancel: four steps of the result, and two of 1.";

// What each classic shortcut can promise, for the approximate modes.
struct Shortcut {
    Tolerance limit;
    std::string_view reason;
};

inline constexpr Shortcut kLinearPower{
    {.ulp = kAccuracyUlps, .relative = 0.0625},
    "The approximate mode may take a straight line between powers of two, which is off by up to 1/16 of the result."};
inline constexpr Shortcut kLinearLogarithm{
    {.ulp = kAccuracyUlps, .absolute = 0.087},
    "The approximate mode may take a straight line between powers of two, which is up to 0.087 below log2."};
inline constexpr Shortcut kChords{
    {.ulp = kAccuracyUlps, .absolute = 0.125},
    "The approximate mode may be a table of lines a unit long, which miss a curve with |f''| < 1 by up to 1/8."};

// For an op whose only scalar is fast_and_approximate_mode.
template <const Shortcut& kShortcut>
UnaryOp with_fast_mode(UnaryOp op) {
    op.scalars = {fast_mode()};
    op.hard_scalars = {{1}, {0}};
    op.wider_limit = [](const Scalars& s, DType) { return s[0] == 1 ? std::optional(kShortcut.limit) : std::nullopt; };
    op.wider_limit_reason = kShortcut.reason;
    return op;
}

inline std::optional<Tolerance> near_root_limit(const Scalars& /*scalars*/, DType /*dtype*/) {
    return Tolerance{.ulp = kAccuracyUlps, .absolute = kAccuracyUlps * 0x1p-23};
}
constexpr std::string_view kNearRootReason =
    "Near a root away from 0 the result is a difference of terms of about 1, each good to 4 ULPs of float32.";

}  // namespace sweep
