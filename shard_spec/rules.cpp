#include "shard_spec/rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace sweep {
namespace {

using Reason = std::optional<std::string>;

bool on_tiles(std::int64_t side) {
    return side % kTileSide == 0;
}

Reason helper_has_two_dimensions(const Placement& placement, const TensorLimits& /*limits*/) {
    if (!placement.is_sharded() || placement.sharding().shard_shape || placement.shape.rank() >= 2) {
        return std::nullopt;
    }
    return fmt::format("the shard helper needs 2 or more dimensions, and the shape has {}; give a shard_shape",
                       placement.shape.rank());
}

Reason tile_layout_has_a_whole_side(const Placement& placement, const TensorLimits& /*limits*/) {
    const auto [height, width] = placement.shard;
    if (!placement.is_sharded() || !placement.sharding().tile_layout || on_tiles(height) || on_tiles(width)) {
        return std::nullopt;
    }
    return fmt::format("tile_layout is set, but neither side of the {}x{} shard is a multiple of 32", height, width);
}

Reason block_float_is_tiled(const Placement& placement, const TensorLimits& /*limits*/) {
    if (!is_block_float(placement.dtype) || placement.is_tiled()) {
        return std::nullopt;
    }
    return fmt::format("{} exists only as 32x32 tiles, and the layout is ROW_MAJOR", name_of(placement.dtype));
}

Reason shard_is_whole_tiles(const Placement& placement, const TensorLimits& /*limits*/) {
    const auto [height, width] = placement.shard;
    const Extent tile = placement.tile;
    if (!placement.is_tiled() || (height % tile.height == 0 && width % tile.width == 0)) {
        return std::nullopt;
    }
    if (tile != kUsualTile) {
        return fmt::format("the {}x{} shard is not made of whole {}x{} tiles", height, width, tile.height, tile.width);
    }
    return fmt::format("the layout is TILE, but a side of the {}x{} shard is not a multiple of 32", height, width);
}

Reason tile_exists(const Placement& placement, const TensorLimits& /*limits*/) {
    const auto [height, width] = placement.tile;
    if (placement.tile == kUsualTile) {
        return std::nullopt;
    }
    if (!placement.is_tiled()) {
        return fmt::format("the tile is {}x{}, but the layout is ROW_MAJOR, which has none", height, width);
    }
    if (std::has_single_bit(static_cast<std::uint64_t>(height)) && width % kBlockElements == 0) {
        return std::nullopt;
    }
    return fmt::format("a tile's height is a power of two and its width 16 or 32, not {}x{}", height, width);
}

Reason shards_hold_something(const Placement& placement, const TensorLimits& /*limits*/) {
    return placement.is_sharded() && placement.shape.elements() == 0
               ? Reason("the tensor is empty, so there is nothing to shard")
               : std::nullopt;
}

Reason nd_shard_fits_rank(const Placement& placement, const TensorLimits& /*limits*/) {
    // TILE layout gives a tensor two dimensions at least.
    const std::int64_t rank = std::max<std::int64_t>(placement.shape.rank(), placement.is_tiled() ? 2 : 1);
    if (!placement.is_nd() || std::ssize(placement.sharding().nd_shard_shape) <= rank) {
        return std::nullopt;
    }
    return fmt::format("the shard has {} dimensions, and the tensor only {}",
                       placement.sharding().nd_shard_shape.size(), rank);
}

Reason grid_fits_dram(const Placement& placement, const TensorLimits& limits) {
    if (!placement.is_sharded() || placement.memory.buffer != Buffer::kDram) {
        return std::nullopt;
    }
    const Core last = placement.sharding().grid.bounds().end;
    if (last.y == 0 && last.x < limits.chip.dram_banks) {
        return std::nullopt;
    }
    return fmt::format("the grid reaches {} rows and {} columns, but DRAM is one row of {} banks", last.y + 1,
                       last.x + 1, limits.chip.dram_banks);
}

bool has_strategy(const Placement& placement, Strategy strategy) {
    return placement.is_sharded() && placement.sharding().strategy == strategy;
}

Reason height_shard_spans_width(const Placement& placement, const TensorLimits& limits) {
    const std::int64_t excess = placement.shard.width - placement.physical.width;
    const bool may_be_wider = limits.wide_row_major_shards && !placement.is_tiled();
    if (!has_strategy(placement, Strategy::kHeight) || excess == 0 || (excess > 0 && may_be_wider)) {
        return std::nullopt;
    }
    return fmt::format("a HEIGHT shard must have the physical width {}, and has {}", placement.physical.width,
                       placement.shard.width);
}

Reason width_shard_spans_height(const Placement& placement, const TensorLimits& /*limits*/) {
    if (!has_strategy(placement, Strategy::kWidth) || placement.shard.height == placement.physical.height) {
        return std::nullopt;
    }
    return fmt::format("a WIDTH shard must have the physical height {}, and has {}", placement.physical.height,
                       placement.shard.height);
}

Reason block_grid_is_one_range(const Placement& placement, const TensorLimits& /*limits*/) {
    if (!has_strategy(placement, Strategy::kBlock) || placement.sharding().grid.ranges.size() == 1) {
        return std::nullopt;
    }
    return fmt::format("BLOCK needs 1 core range, and the grid has {}", placement.sharding().grid.ranges.size());
}

Reason shards_fit_grid(const Placement& placement, const TensorLimits& /*limits*/) {
    if (!placement.is_sharded() || placement.is_nd() ||
        placement.shard_count() <= placement.sharding().grid.core_count()) {
        return std::nullopt;
    }
    return fmt::format("needs {} shards but the grid has {} cores", placement.shard_count(),
                       placement.sharding().grid.core_count());
}

// Only where there are cores enough, so that switching the rule above off lets all of its vectors through.
Reason blocks_fit_each_axis(const Placement& placement, const TensorLimits& /*limits*/) {
    if (!has_strategy(placement, Strategy::kBlock) ||
        placement.shard_count() > placement.sharding().grid.core_count()) {
        return std::nullopt;
    }
    const Extent room = block_capacity(placement.sharding());
    if (placement.shards_down <= room.height && placement.shards_across <= room.width) {
        return std::nullopt;
    }
    return fmt::format("needs {} shards down and {} across but the grid has room for {} and {}", placement.shards_down,
                       placement.shards_across, room.height, room.width);
}

Reason grid_fits_chip(const Placement& placement, const TensorLimits& limits) {
    const Chip& chip = limits.chip;
    const bool on_cores = placement.is_sharded() && placement.memory.buffer == Buffer::kL1;
    const Core last = on_cores ? placement.sharding().grid.bounds().end : Core{};
    if (last.x < chip.grid_x && last.y < chip.grid_y) {
        return std::nullopt;
    }
    return fmt::format("the grid reaches {} rows and {} columns, but {} has {} and {}", last.y + 1, last.x + 1,
                       chip.name, chip.grid_y, chip.grid_x);
}

Reason tensor_fits_l1(const Placement& placement, const TensorLimits& limits) {
    const std::int64_t bytes = placement.l1_bytes(limits.chip);
    if (bytes <= limits.usable_l1_bytes()) {
        return std::nullopt;
    }
    return fmt::format("needs {} bytes of L1 on a core, which has {}", bytes, limits.usable_l1_bytes());
}

Reason col_major_width_divides(const Placement& placement, const TensorLimits& /*limits*/) {
    const Shape& shape = placement.shape;
    if (!placement.is_sharded() || placement.is_tiled() || placement.sharding().orientation != Orientation::kColMajor ||
        shape.elements() == 0 || shape.width() % shape.height() == 0) {
        return std::nullopt;
    }
    return fmt::format(
        "ROW_MAJOR layout with COL_MAJOR orientation, and the width {} is not a multiple of the "
        "height {}",
        shape.width(), shape.height());
}

Reason hw_shard_is_whole_tiles(const Placement& placement, const TensorLimits& /*limits*/) {
    const Shape& shape = placement.shape;
    if (!placement.is_sharded() || !placement.sharding().hw_as_shard_shape ||
        (on_tiles(shape.height()) && on_tiles(shape.width()))) {
        return std::nullopt;
    }
    return fmt::format("the last two dimensions, {} and {}, are the shard, and one is not a multiple of 32",
                       shape.height(), shape.width());
}

Reason row_is_whole_words(const Placement& placement, const TensorLimits& limits) {
    const std::int64_t row_bytes = placement.shard.width * element_bytes(placement.dtype);
    if (limits.odd_row_bytes || !placement.is_sharded() || placement.is_tiled() || row_bytes % 4 == 0) {
        return std::nullopt;
    }
    return fmt::format("a shard row of {} bytes is not a multiple of 4; the runtime accepts it and corrupts it",
                       row_bytes);
}

}  // namespace

std::span<const TensorRule> tensor_runtime_rules() {
    static constexpr auto kRules = std::to_array<TensorRule>({
        {"helper-rank", helper_has_two_dimensions},
        {"tile-layout-flag", tile_layout_has_a_whole_side},
        {"block-float-row-major", block_float_is_tiled},
        {"tile-shape", tile_exists},
        {"nd-shard-rank", nd_shard_fits_rank},
        {"shard-not-tiles", shard_is_whole_tiles},
        {"height-shard-width", height_shard_spans_width},
        {"width-shard-height", width_shard_spans_height},
        {"block-grid-ranges", block_grid_is_one_range},
        {"too-many-shards", shards_fit_grid},
        {"block-axis", blocks_fit_each_axis},
        {"grid-too-large", grid_fits_chip},
        {"dram-grid", grid_fits_dram},
        {"l1-overflow", tensor_fits_l1},
    });
    return kRules;
}

std::span<const TensorRule> tensor_policy_rules() {
    static constexpr auto kRules = std::to_array<TensorRule>({
        {"empty-shards", shards_hold_something},
        {"row-major-col-major", col_major_width_divides},
        {"hw-shard-not-tiles", hw_shard_is_whole_tiles},
        {"odd-row-bytes", row_is_whole_words},
    });
    return kRules;
}

bool meets_tensor_rules(const Placement& placement, const Chip& chip) {
    const TensorLimits limits{chip};
    const auto is_broken = [&](const TensorRule& rule) { return rule.check(placement, limits).has_value(); };
    return std::ranges::none_of(tensor_runtime_rules(), is_broken) &&
           std::ranges::none_of(tensor_policy_rules(), is_broken);
}

}  // namespace sweep
