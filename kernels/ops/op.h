// An op is one record. Nothing else switches on an op's name.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include <cmath>
#include <functional>
#include <span>
#include "shard_spec/tensor.h"

namespace sweep {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kSmallestNormal = std::numeric_limits<float>::min();
constexpr double kLargestFloat = std::numeric_limits<float>::max();
// A scalar that is left out: null in JSON, None in Python.
constexpr double kNone = std::numeric_limits<double>::quiet_NaN();

// The values of an op's scalars, in the order of its `scalars`; the rest are 0. ScalarKind says what each means.
using Scalars = std::array<double, 6>;

// Which of Python's types a number is sent as. The usual one is float, or int beside a tensor of integers.
enum class ScalarType : std::uint8_t { kUsual, kInt, kFloat };
using ScalarTypes = std::array<ScalarType, std::tuple_size_v<Scalars>>;

struct Interval {
    double low = -kInfinity;
    double high = kInfinity;

    bool contains(double value) const { return value >= low && value <= high; }
    bool operator==(const Interval&) const = default;
};

enum class ScalarKind : std::uint8_t {
    kNumber,
    kFlag,    // 0 or 1.
    kMember,  // A place in ScalarSpec::members.
    // The rest are places in the table of stored_values.h.
    kNumbers,
    kChain,
    kJson,  // Any JSON but an object, passed on as it is.
};

template <>
inline constexpr auto kNames<ScalarKind> = std::to_array<std::string_view>({"number", "flag", "member", "numbers",
                                                                            "chain", "json"});

struct ScalarSpec {
    std::string_view name;
    // kNone for a keyword that is in neither the call nor the vector's JSON unless it is given.
    double default_value = 0;
    // The keyword of the TT-NN call and the name in ATen's schema, where they are not `name`.
    std::string_view ttnn_name{};
    std::string_view aten_name{};
    ScalarKind kind = ScalarKind::kNumber;
    std::vector<std::string_view> members{};
    // The enum of `ttnn` that has the members. Without one, they are passed as strings.
    std::string_view ttnn_enum{};
    // Passed by position, since its keyword differs between releases.
    bool positional = false;
    bool integer = false;
    // May be kNone.
    bool optional = false;
    // What the op should take if the call leaves it out, by the op's definition. With one, the scalar may be kNone too.
    std::optional<double> own_default{};
    // What TT-NN documents, or the function needs. A vector with another value is invalid.
    Interval allowed{-kLargestFloat, kLargestFloat};
    bool nonzero = false;

    bool only_if_given() const { return std::isnan(default_value); }
    bool is_stored() const { return kind >= ScalarKind::kNumbers; }
    // Only such a scalar is ever rounded to a dtype.
    bool is_real() const { return kind == ScalarKind::kNumber && !integer; }
    bool allows(double value) const {
        return std::isnan(value) || (allowed.contains(value) && !(nonzero && value == 0));
    }
};

// An argument of ATen's that TT-NN lacks, and the one value of it (as JSON) that the TT-NN op computes.
struct FixedArgument {
    std::string_view name;
    std::string_view json;
};

// An element is right when |got - want| <= ulp * ULP(want) + absolute + relative * |want|, or when it is one of the
// two values of the dtype that lie either side of `want`. All zero is therefore "exact". In a block float the first
// term is two steps of the element's block instead. Integers are always compared exactly.
struct Tolerance {
    double ulp = 0;
    double absolute = 0;
    double relative = 0;
};

constexpr double kAccuracyUlps = 4;

// Whether TT-NN first built the op from several. It is only the stored fact `composite`, which conditions may name.
enum class Implementation : std::uint8_t { kOneKernel, kComposite };

// Columns `first` up to, but not including, `last`.
struct ColumnSpan {
    std::int64_t first;
    std::int64_t last;
};

// What an op does about the vector's `output_dtype`: nothing of its own, convert each value to it, or keep the bits.
enum class Conversion : std::uint8_t { kNone, kValue, kBits };

// Where a derivative is taken.
struct Point {
    double x;
    const Scalars& scalars;
    // Given for a second right answer, in which the steps that PyTorch rounds to the tensor's dtype are rounded.
    std::optional<DType> dtype{};

    double rounded(double step) const;
};

enum class Origin : std::uint8_t {
    kCatalogue,
    kUser,
    // A stored vector names it, and nothing has declared it. Its results can be read, and it cannot run.
    kStored,
};

struct UnaryOp {
    std::string_view name;
    // The function in `ttnn`, where it is not `name`; or "module:attribute".
    std::string_view ttnn_name{};
    // Other names that users may give, ATen's among them ("aten.hardswish").
    std::vector<std::string_view> aliases{};
    std::vector<FixedArgument> fixed_arguments{};

    std::vector<ScalarSpec> scalars{};
    // Swept beside the defaults.
    std::vector<Scalars> other_scalars{};
    // For the accuracy suite, beside those: a bound left out, zero, negative, a hair from 1, large.
    std::vector<Scalars> hard_scalars{};

    std::vector<DType> dtypes{DType::kBfloat16, DType::kBfloat8B, DType::kBfloat4B, DType::kFloat32};
    // Dtypes that came after the op's first vectors. They are drawn beside the others, and displace none. The catalogue
    // appends them to `dtypes`.
    std::vector<DType> added_dtypes{};
    Implementation implementation = Implementation::kOneKernel;
    // Whether TT-NN runs it, in this dtype, as a binary op or builds it from some. Those share faults of their own.
    bool (*is_binary)(DType) = nullptr;
    // About the most kernel launches that one call makes in any release. It scales the smoke suite.
    int cost = 1;

    // Where TT-NN promises an answer. A wrong answer to a finite input outside it is only a warning.
    Interval domain{};
    // Where inputs are drawn: a finite part of the domain.
    Interval inputs{-100, 100};
    // Where the formula changes. Uniform inputs seldom land there.
    std::vector<double> (*knees)(const Scalars&) = nullptr;
    // Infinities and NaN are mixed into the ordinary inputs.
    bool non_finite_inputs = false;

    Tolerance tolerance{};
    // Where float32 differs from `tolerance`.
    std::optional<Tolerance> float32_tolerance{};
    std::string_view tolerance_reason{};
    // A limit of accuracy wider than kAccuracyUlps. Its reason comes from mathematics, never from what a device
    // returns.
    std::optional<Tolerance> (*wider_limit)(const Scalars&, DType) = nullptr;
    std::string_view wider_limit_reason{};

    Conversion conversion = Conversion::kNone;
    // As in PyTorch, a tensor of integers becomes float32 beside a scalar that is a float.
    bool promotes = false;
    // TT-NN takes 2.0 for 2 on purpose, so only a fraction promotes.
    bool ignores_scalar_type = false;
    // For an op that answers a tensor of integers in another dtype, even beside an int.
    DType (*integer_result)(DType, const Scalars&) = nullptr;
    // For an integer dtype the result is cut toward zero, and saturates; NaN means that there is no right answer.
    double (*reference)(double x, const Scalars&) = nullptr;
    // Stands in for `reference` where an integer result wraps around. The dtype keeps its low bits.
    std::int64_t (*int_reference)(std::int64_t x, const Scalars&) = nullptr;
    // A second right answer, where PyTorch rounds a step of the formula to the tensor's dtype.
    double (*rounded_reference)(double x, const Scalars&, DType) = nullptr;
    // For a gradient op, in place of `reference`. The op is given incoming_gradient(x) too, and multiplies by it.
    double (*derivative)(const Point&) = nullptr;
    // For an op that depends on position: the columns of a row that get `reference`. The others are 0.
    ColumnSpan (*kept_columns)(std::int64_t row, std::int64_t width, const Scalars&) = nullptr;

    // For an op of the user's, in place of `reference`: replaces each input by its answer. It may have neither.
    std::function<void(std::span<double>, const Scalars&)> outside_reference{};
    Origin origin = Origin::kCatalogue;
    // For a gradient, and for an op of the user's. The releases say this of the others.
    bool takes_output_tensor = true;
    std::string_view output_keyword = "output_tensor";
    bool takes_sub_core_grids = true;
    // Some release has a rule of its own for it. Among several ops, the quick suite gives rare calls to the others.
    bool has_own_rules = false;
    // TT-NN runs it by another kernel when it is fused, which rounds in another way. So a fused call has no twin.
    bool differs_when_fused = false;
    // Where Python also looks for the op's modules: beside the file that declares it.
    std::string_view module_folder{};

    bool is_gradient() const { return derivative != nullptr; }
    bool has_reference() const { return reference != nullptr || outside_reference != nullptr || is_gradient(); }
    bool has_rounded_answer() const { return rounded_reference != nullptr || is_gradient(); }
    double rounded_answer(double x, const Scalars& given, DType dtype) const;
    // By whichever reference it has; NaN with none.
    double answer(double x, const Scalars& given) const;
    std::string_view function() const { return ttnn_name.empty() ? name : ttnn_name; }
    Scalars default_scalars() const;
    bool takes(DType dtype) const;
    // The coarse net that every vector is held to. It is never tighter than a wider limit.
    Tolerance tolerance_for(DType dtype, const Scalars& given) const;
    Tolerance tolerance_for(DType dtype) const { return tolerance_for(dtype, default_scalars()); }
    // What a plain vector with a stimulus of its own is held to. An exact op stays exact.
    Tolerance accuracy_limit(DType dtype, const Scalars& given) const;
    // With the op's own default for each scalar that the call leaves out.
    Scalars in_effect(Scalars given) const;
    // Whether any scalar is a number that Python would not write as an int.
    bool has_fraction(const Scalars& given) const;
    // The Python type that a number is sent as, beside a tensor of `dtype`. One with a fraction is always a float.
    ScalarType sent_type(std::size_t slot, DType dtype, const Scalars& given, const ScalarTypes& asked = {}) const;
    // The dtype that the op computes in and returns, given a tensor of `dtype`.
    DType working_dtype(DType dtype, const Scalars& given, const ScalarTypes& asked = {}) const;
    // Whether a scalar that is usually passed is kNone.
    bool leaves_out(const Scalars& given) const;
    // The call that leaves out every scalar that it can. Empty if that is none, or if the op needs one of them.
    std::optional<Scalars> without_scalars() const;
};

// Equal bit for bit, so that kNone equals kNone.
bool same_scalars(const Scalars& left, const Scalars& right);

}  // namespace sweep
