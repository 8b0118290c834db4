#include "shard_spec/placement.h"

#include <algorithm>

namespace sweep {
namespace {

constexpr std::int64_t kRowAlignmentBytes = 16;
constexpr std::int64_t kBufferAlignmentBytes = 32;

// As ttnn.create_sharded_memory_config_ does it: from the unpadded shape, rounding up.
Extent shard_shape(const Shape& shape, const Sharding& sharding) {
    if (sharding.shard_shape) {
        return *sharding.shard_shape;
    }
    if (sharding.hw_as_shard_shape) {
        return sharding.orientation == Orientation::kRowMajor ? Extent{shape.height(), shape.width()}
                                                              : Extent{shape.width(), shape.height()};
    }
    if (sharding.strategy == Strategy::kHeight) {
        return {divide_up(shape.rows(), sharding.grid.core_count()), shape.width()};
    }
    if (sharding.strategy == Strategy::kWidth) {
        return {shape.rows(), divide_up(shape.width(), sharding.grid.core_count())};
    }
    const Extent capacity = block_capacity(sharding);
    return {round_up(divide_up(shape.rows(), capacity.height), sharding.tile_layout ? kTileSide : 1),
            divide_up(shape.width(), capacity.width)};
}

Extent physical_shape(const Shape& shape, Extent unit, Extent extra) {
    return {shape.batches() * (round_up(shape.height(), unit.height) + extra.height),
            round_up(shape.width(), unit.width) + extra.width};
}

// Everything is counted in shards, also for an empty tensor.
Extent at_least_one(Extent extent) {
    return {std::max<std::int64_t>(extent.height, 1), std::max<std::int64_t>(extent.width, 1)};
}

// How an ND shard cuts a dimension before the last two. One that it lacks is cut into single batches.
std::int64_t nd_side(const Shape& shape, const Sharding& sharding, std::int64_t dimension) {
    const std::int64_t own = dimension - shape.rank() + std::ssize(sharding.nd_shard_shape);
    return own < 0 ? 1 : sharding.nd_shard_shape[own];
}

std::int64_t count_shards_down(const Placement& placement) {
    if (!placement.is_nd()) {
        return divide_up(placement.physical.height, placement.shard.height);
    }
    std::int64_t count = divide_up(placement.batch_pitch(), placement.shard.height);
    for (std::int64_t dimension = 0; dimension + 2 < placement.shape.rank(); ++dimension) {
        count *= divide_up(placement.shape.dims[dimension], nd_side(placement.shape, placement.sharding(), dimension));
    }
    return count;
}

}  // namespace

Extent block_capacity(const Sharding& sharding) {
    const CoreRange box = sharding.grid.bounds();
    return sharding.orientation == Orientation::kRowMajor ? Extent{box.rows(), box.columns()}
                                                          : Extent{box.columns(), box.rows()};
}

Placement::Placement(const Shape& shape, DType dtype, Layout layout, const Memory& memory, Extent tile,
                     Extent extra_padding)
    : shape(shape),
      dtype(dtype),
      layout(layout),
      memory(memory),
      tile(tile),
      extra_padding(extra_padding),
      physical(physical_shape(shape, is_tiled() ? tile : Extent{1, 1}, extra_padding)),
      shard(at_least_one(is_sharded() ? shard_shape(shape, sharding())
                         : is_tiled() ? tile
                                      : Extent{1, shape.width()})),
      shards_down(count_shards_down(*this)),
      shards_across(divide_up(physical.width, shard.width)) {}

std::int64_t Placement::shard_depth() const {
    return is_nd() ? Shape{sharding().nd_shard_shape}.batches() : 1;
}

Extent Placement::pages_in_shard() const {
    return is_tiled() ? Extent{shard_depth() * divide_up(shard.height, tile.height), divide_up(shard.width, tile.width)}
                      : Extent{shard_depth() * shard.height, 1};
}

std::int64_t Placement::page_bytes() const {
    return is_tiled() ? tile_bytes(dtype, tile.height * tile.width)
                      : round_up(shard.width * element_bytes(dtype), kRowAlignmentBytes);
}

std::int64_t Placement::shard_bytes() const {
    const Extent pages = pages_in_shard();
    return round_up(pages.height * pages.width * page_bytes(), kBufferAlignmentBytes);
}

std::int64_t Placement::l1_bytes(const Chip& chip) const {
    if (memory.buffer == Buffer::kDram) {
        return 0;
    }
    if (is_sharded() && !is_nd()) {
        return shard_bytes();
    }
    return divide_up(shard_count(), is_nd() ? sharding().grid.core_count() : chip.core_count()) * shard_bytes();
}

std::int64_t Placement::shard_of(std::int64_t index) const {
    const std::int64_t row = index / shape.width();
    std::int64_t down = (row / shape.height() * batch_pitch() + row % shape.height()) / shard.height;
    if (is_nd()) {
        const std::vector<std::int64_t> at = shape.coordinates(index);
        down = 0;
        for (std::int64_t dimension = 0; dimension + 2 < shape.rank(); ++dimension) {
            const std::int64_t side = nd_side(shape, sharding(), dimension);
            down = down * divide_up(shape.dims[dimension], side) + at[dimension] / side;
        }
        down = down * divide_up(batch_pitch(), shard.height) + row % shape.height() / shard.height;
    }
    return down * shards_across + index % shape.width() / shard.width;
}

std::vector<Core> Placement::shard_cores() const {
    if (!is_sharded()) {
        return {};
    }
    std::vector<Core> cores = sharding().grid.cores(sharding().orientation);
    const std::int64_t count = std::ssize(cores);
    cores.resize(is_nd() ? shard_count() : std::min(count, shard_count()));
    for (std::int64_t index = count; index < std::ssize(cores); ++index) {
        cores[index] = cores[index - count];
    }
    return cores;
}

}  // namespace sweep
