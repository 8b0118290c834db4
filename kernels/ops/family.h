// What the records of every family share. Each family's file is compiled once for each SIMD target.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "kernels/ops/op.h"

namespace sweep {

using Family = std::vector<UnaryOp>;

// Each appends its records, with the kernels that suit this host.
void add_activations(Family& ops);
void add_arithmetic(Family& ops);
void add_exponentials(Family& ops);
void add_piecewise(Family& ops);
void add_predicates(Family& ops);
void add_rounding(Family& ops);
void add_special_functions(Family& ops);
void add_structural(Family& ops);
void add_trigonometry(Family& ops);

// All of them by name, anew. catalogue() keeps the first answer; tests ask again for each SIMD path.
Family collect_ops();

constexpr Interval kPositive{kSmallestNormal, kInfinity};

inline std::vector<DType> floats_and_int32() {
    return {DType::kBfloat16, DType::kBfloat8B, DType::kBfloat4B, DType::kFloat32, DType::kInt32};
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

}  // namespace sweep
