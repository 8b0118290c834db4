#include "shard_spec/near_miss.h"

#include "shard_spec/rules.h"
#include "shard_spec/shardings.h"

namespace sweep {
namespace {

// A legal start: a grid of `rows` by `columns` cores with one shard each.
struct Start {
    const Chip& chip;
    DType dtype;
    int rows;
    int columns;
    Extent shard;
    Orientation orientation;

    std::int64_t cores() const { return std::int64_t{rows} * columns; }
    Sharding by_helper(Strategy strategy) const {
        return {strategy, orientation, false, false, Grid::rectangle(rows, columns)};
    }
    Sharding by_hand(Strategy strategy, Extent shape) const {
        return {strategy, orientation, false, false, Grid::rectangle(rows, columns), shape};
    }
    // The shape that fills the grid.
    Shape filled(const Sharding& sharding) const {
        const Extent room = shard_capacity(sharding);
        const Extent side = sharding.shard_shape.value_or(shard);
        return {{room.height * side.height, room.width * side.width}};
    }
    TensorSpec tiled(const Sharding& sharding) const {
        return {filled(sharding), Layout::kTile, Memory::sharded(sharding)};
    }
    // The same, with `extra` more rows and columns.
    TensorSpec grown(const Sharding& sharding, Extent extra) const {
        TensorSpec spec = tiled(sharding);
        spec.shape.dims[0] += extra.height;
        spec.shape.dims[1] += extra.width;
        return spec;
    }
    TensorSpec row_major(Extent shape, Orientation order = Orientation::kRowMajor) const {
        return {{{cores() * shape.height, shape.width}},
                Layout::kRowMajor,
                Memory::sharded({Strategy::kHeight, order, false, false, Grid::rectangle(rows, columns)})};
    }
    // One tile more than a share of L1 holds, on one core.
    TensorSpec past_l1(std::int64_t shares) const {
        const std::int64_t tiles = TensorLimits{chip}.usable_l1_bytes() / shares / tile_bytes(dtype) + 1;
        return {{{tiles * kTileSide, kTileSide}},
                Layout::kTile,
                Memory::sharded({Strategy::kHeight, orientation, false, false, Grid::rectangle(1, 1)})};
    }
    TensorSpec with_output(const Sharding& output) const {
        TensorSpec spec = tiled(by_helper(Strategy::kHeight));
        spec.output_memory = Memory::sharded(output);
        return spec;
    }
};

TensorSpec helper_rank(const Start& start) {
    return {{{start.cores() * start.shard.width}}, Layout::kTile, Memory::sharded(start.by_helper(Strategy::kWidth))};
}

TensorSpec tile_layout_flag(const Start& start) {
    TensorSpec spec = start.row_major({start.shard.height + 16, start.shard.width + 16});
    spec.memory.sharding.value().tile_layout = true;
    return spec;
}

TensorSpec shard_not_tiles(const Start& start) {
    return start.grown(start.by_helper(Strategy::kHeight), {1, 0});
}

TensorSpec height_shard_width(const Start& start) {
    return start.grown(start.by_hand(Strategy::kHeight, start.shard), {0, 1});
}

TensorSpec width_shard_height(const Start& start) {
    return start.grown(start.by_hand(Strategy::kWidth, start.shard), {1, 0});
}

TensorSpec block_grid_ranges(const Start& start) {
    Sharding sharding = start.by_hand(Strategy::kBlock, start.shard);
    TensorSpec spec = start.tiled(sharding);
    sharding.grid.ranges.push_back({{0, start.rows + 1}, {start.columns - 1, start.rows + 1}});
    spec.memory = Memory::sharded(sharding);
    return spec;
}

template <Strategy Kind>
TensorSpec one_shard_too_many(const Start& start) {
    return start.grown(start.by_hand(Kind, start.shard), Kind == Strategy::kHeight ? Extent{32, 0} : Extent{0, 32});
}

// One shard too many along an axis, and so few along the other that there are cores enough.
template <bool Across>
TensorSpec block_axis(const Start& start) {
    Start square = start;
    square.columns = start.rows;
    TensorSpec spec = square.grown(square.by_hand(Strategy::kBlock, start.shard), {32, 32});
    spec.shape.dims[Across ? 0 : 1] = kTileSide;
    return spec;
}

// As in tt-metal's own sweeps: the helper counts rows before each batch is padded to tiles.
TensorSpec padded_batches(const Start& start) {
    TensorSpec spec = start.tiled(start.by_helper(Strategy::kBlock));
    spec.shape.dims = {2, spec.shape.height() / 16, 8, spec.shape.width()};
    return spec;
}

template <bool Wide>
TensorSpec grid_too_large(const Start& start) {
    Start past = start;
    (Wide ? past.columns : past.rows) = 1 + (Wide ? start.chip.grid_x : start.chip.grid_y);
    return past.tiled(past.by_helper(Strategy::kBlock));
}

TensorSpec hw_shard_not_tiles(const Start& start) {
    TensorSpec spec = start.row_major({});
    spec.shape.dims = {start.cores(), 2 * start.shard.height, start.shard.width - 16};
    spec.memory.sharding.value().hw_as_shard_shape = true;
    return spec;
}

TensorSpec output_strategy(const Start& start) {
    return start.with_output(start.by_hand(Strategy::kBlock, {start.cores() * start.shard.height, start.shard.width}));
}

TensorSpec output_core_count(const Start& start) {
    Sharding output = start.by_hand(Strategy::kHeight, start.shard);
    output.grid = Grid::rectangle(start.rows + 1, start.columns);
    return start.with_output(output);
}

// Their number is odd, so that each meets both orientations as a suite steps through them.
constexpr auto kNearMisses = std::to_array<TensorSpec (*)(const Start&)>({
    helper_rank,
    tile_layout_flag,
    shard_not_tiles,
    height_shard_width,
    width_shard_height,
    block_grid_ranges,
    one_shard_too_many<Strategy::kHeight>,
    one_shard_too_many<Strategy::kWidth>,
    one_shard_too_many<Strategy::kBlock>,
    block_axis<true>,
    block_axis<false>,
    padded_batches,
    grid_too_large<true>,
    grid_too_large<false>,
    [](const Start& start) { return start.past_l1(1); },
    [](const Start& start) { return start.past_l1(2); },
    // Rows off a multiple of 16 bytes, and a shard that is not whole tiles.
    [](const Start& start) {
        return start.row_major({512, start.shard.width + 2});
    },
    [](const Start& start) {
        return start.row_major({start.shard.height + 1, start.shard.width});
    },
    output_strategy,
    output_core_count,
    // The policy rules: the width off a multiple of the height, the last two dimensions, and rows of odd length.
    [](const Start& start) {
        return start.row_major({start.shard.width, start.shard.width}, Orientation::kColMajor);
    },
    hw_shard_not_tiles,
    [](const Start& start) {
        return start.row_major({1024, start.rows * 2 + 1});
    },
});

}  // namespace

TensorSpec draw_near_miss(const Recipe& recipe, const Chip& chip, Random& random) {
    const Start start{chip,
                      recipe.dtype,
                      static_cast<int>(random.between(2, 3)),
                      static_cast<int>(random.between(1, 4)),
                      {kTileSide * random.between(1, 2), kTileSide * random.between(1, 2)},
                      recipe.form % 2 == 0 ? Orientation::kRowMajor : Orientation::kColMajor};
    return kNearMisses.at(recipe.form % kNearMisses.size())(start);
}

}  // namespace sweep
