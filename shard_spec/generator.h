// The generator of shard specs: shapes, with memory configs that suit them.
#pragma once

#include "shard_spec/placement.h"
#include "shard_spec/random.h"

namespace sweep {

enum class SpecKind : std::uint8_t {
    // The helper cuts the tensor into equal shards that fill the grid.
    kEven,
    // The helper rounds the shard up, which leaves padding or a partial last shard.
    kPadded,
    // The last two dimensions are the shard.
    kHwAsShard,
    // ROW_MAJOR shards 8 to 32 wide.
    kNarrow,
    // The rest of the sharded kinds give a shard_shape. A partial last shard, and sometimes idle cores:
    kUneven,
    // The last two dimensions are off a multiple of 32.
    kRagged,
    kOffsetGrid,
    kTwoRanges,
    // One tensor twice, on two grids.
    kTwinGrids,
    // The output has the other orientation, another grid of as many cores, or larger shards.
    kResharded,
    // The output is interleaved where the input is sharded, or the reverse.
    kToInterleaved,
    kFromInterleaved,
    // One step past a rule.
    kNearMiss,
    kInterleaved,
};
template <>
inline constexpr auto kNames<SpecKind> = std::to_array<std::string_view>(
    {"even", "padded", "hw_as_shard", "narrow", "uneven", "ragged", "offset_grid", "two_ranges", "twin_grids",
     "resharded", "to_interleaved", "from_interleaved", "near_miss", "interleaved"});

struct SpecSizes {
    // Cut down to the chip's.
    Bounds grid_side{1, Grid::kMaxSide};
    // A ROW_MAJOR shard counts its elements in 1,024s. An interleaved tensor is as large as a sharded one would be.
    Bounds tiles_per_core{1, 6};
    std::int64_t least_tiles_down = 1;
};

// What is fixed about a draw. A kind ignores what does not apply to it.
struct Recipe {
    SpecKind kind = SpecKind::kEven;
    Strategy strategy = Strategy::kHeight;
    Orientation orientation = Orientation::kRowMajor;
    Buffer buffer = Buffer::kDram;
    Layout layout = Layout::kTile;
    bool tile_layout = false;
    std::int64_t rank = 2;
    SpecSizes sizes{};
    // Only near misses depend on it, so that dtypes and ops share their shapes.
    DType dtype = DType::kBfloat16;
    // Steps through the forms of a kind that has several.
    std::int64_t form = 0;
};

struct TensorSpec {
    Shape shape{};
    Layout layout = Layout::kTile;
    Memory memory{};
    std::optional<Memory> output_memory{};
};

// One spec, or two for kTwinGrids. But for near misses they meet the rules about tensors, unless the recipe leaves next
// to no room for that; then they are left for the rules to name. Throws InputError for a shape past the limits.
std::vector<TensorSpec> draw_specs(const Recipe& recipe, const Chip& chip, Random& random);

}  // namespace sweep
