// A vector's forms: the few choices that pick a code path in the runtime, whatever the tensor's size.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "shard_spec/random.h"
#include "sweeps/vector/vector.h"

namespace sweep {

// Each of these lists its common forms first.
enum class Place : std::uint8_t { kDram, kL1, kHeight, kWidth, kBlock, kNd, kDramShards };
// The first difference between the output's memory and the input's. With an interleaved side, any is kMoved.
enum class Relation : std::uint8_t { kSame, kMoved, kOtherGrid, kOtherOrientation, kOtherShards };
enum class Order : std::uint8_t { kNone, kRowMajor, kColMajor };
enum class Destination : std::uint8_t { kNew, kPreallocated, kInPlace, kOtherDtype };
// Whether `sub_core_grids` has every core that holds a shard.
enum class SubCores : std::uint8_t { kNone, kCovering, kPartial };

// Large is past a threshold at which kernels change their path: see size_class_of.
enum class Size : std::uint8_t { kUsual, kLarge, kOneElement, kEmpty };

enum class Factor : std::uint8_t {
    kLayout,
    kInput,
    kOutput,
    kRelation,
    // Of the input's shards, or else of the output's.
    kOrder,
    // These flags hold if they do for the input or the output. ROW_MAJOR is padded if a page is not whole tiles wide.
    kUneven,
    kPadded,
    kDtype,
    kDestination,
    kSmallTile,
    kSubCores,
    // A grid away from core (0,0), or of several ranges.
    kIrregularGrid,
    // More padding than the least, or a value in it.
    kOwnPadding,
    kSize,
    kFused,
    // The incoming gradient is placed otherwise than the input.
    kGradMemory,
    // A whole number is sent as an int where a float is usual, or the reverse.
    kRetyped,
    kCount,
};
constexpr auto kFactorCount = static_cast<std::size_t>(Factor::kCount);
constexpr std::size_t kMostLevels = 8;

struct FormSource {
    const Vector& vector;
    const Placement& input;
    const Placement& output;
};

// One way in which a call can differ from its twin. The quick suite, shrinking, probes and titles all read these.
struct FactorRecord {
    std::string_view name;
    std::span<const std::string_view> levels;
    // A bit for each level that is rare.
    unsigned rare = 0;
    std::size_t (*level_of)(const FormSource&) = nullptr;
    // Gives a vector a level other than the plain one. Null for a form that comes of drawing the shape and the shards.
    void (*give)(Vector&, std::size_t level, Random&) = nullptr;
    // The shape and the shards must suit it, so it is given before they are drawn.
    bool shapes_tensor = false;
    // Takes the form away and leaves the rest. Null where that takes a new tensor.
    void (*make_plain)(Vector&) = nullptr;
    // The fact that a condition names it by, and how a title says that: for each level, or once with {} for the names.
    std::string_view fact{};
    std::vector<std::string_view> titles{};
    // Whether the op can have a level other than the plain one, with its default scalars. Null if any op can.
    bool (*suits)(const UnaryOp&, DType) = nullptr;
    // A bit for each level that has nothing to do with where a tensor lies. Suites do not combine it with the others.
    unsigned solitary = 0;

    bool is_solitary(std::size_t level) const { return (solitary >> level & 1U) != 0; }
    bool is_rare(std::size_t level) const { return (rare >> level & 1U) != 0; }
};

// In the order of Factor.
const std::array<FactorRecord, kFactorCount>& factors();

// A level for each factor: a value of the factor's enum, of Layout or of DType, or a flag. All 0 is a plain tensor.
struct Forms {
    std::array<std::uint8_t, kFactorCount> levels{};

    template <typename Level = std::size_t>
    Level get(Factor factor) const {
        return static_cast<Level>(levels.at(static_cast<std::size_t>(factor)));
    }
    template <typename Level>
    Forms with(Factor factor, Level level) const {
        Forms changed = *this;
        changed.levels.at(static_cast<std::size_t>(factor)) = static_cast<std::uint8_t>(level);
        return changed;
    }
    std::string_view name(Factor factor) const {
        return factors().at(static_cast<std::size_t>(factor)).levels[get(factor)];
    }
    int rare_count() const;
    bool suits(const UnaryOp& op) const;
    bool operator==(const Forms&) const = default;
};

Forms forms_of(const Vector& vector);
// For a caller that has the vector's placements.
Forms forms_of(const Vector& vector, const Placement& input, const Placement& output);

// Two or three forms of different factors, as one number.
using Combination = std::uint32_t;

// What a pass of such a vector vouches for. A rare form may fail by itself, and would then hide all beside it. So a
// vector with none has its triples, one with one has the pairs that it is in, and one with two has that pair alone.
std::vector<Combination> combinations_of(const Forms& forms);
// "layout ROW_MAJOR, input WIDTH, output DRAM"
std::string describe_combination(Combination combination);

}  // namespace sweep
