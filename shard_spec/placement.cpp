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

Extent physical_shape(const Shape& shape, Layout layout) {
    const std::int64_t unit = layout == Layout::kTile ? kTileSide : 1;
    return {shape.batches() * round_up(shape.height(), unit), round_up(shape.width(), unit)};
}

Extent page_shape(const Shape& shape, Layout layout) {
    return layout == Layout::kTile ? Extent{kTileSide, kTileSide} : Extent{1, shape.width()};
}

}  // namespace

Extent block_capacity(const Sharding& sharding) {
    const CoreRange box = sharding.grid.bounds();
    return sharding.orientation == Orientation::kRowMajor ? Extent{box.rows(), box.columns()}
                                                          : Extent{box.columns(), box.rows()};
}

Placement::Placement(const Shape& shape, DType dtype, Layout layout, const Memory& memory)
    : shape(shape),
      dtype(dtype),
      layout(layout),
      memory(memory),
      physical(physical_shape(shape, layout)),
      shard(memory.sharding ? shard_shape(shape, *memory.sharding) : page_shape(shape, layout)),
      shards_down(divide_up(physical.height, shard.height)),
      shards_across(divide_up(physical.width, shard.width)) {}

Extent Placement::pages_in_shard() const {
    return is_tiled() ? Extent{divide_up(shard.height, kTileSide), divide_up(shard.width, kTileSide)}
                      : Extent{shard.height, 1};
}

std::int64_t Placement::page_bytes() const {
    return is_tiled() ? tile_bytes(dtype) : round_up(shard.width * element_bytes(dtype), kRowAlignmentBytes);
}

std::int64_t Placement::shard_bytes() const {
    const Extent pages = pages_in_shard();
    return round_up(pages.height * pages.width * page_bytes(), kBufferAlignmentBytes);
}

std::int64_t Placement::l1_bytes(const Chip& chip) const {
    if (is_sharded()) {
        return shard_bytes();
    }
    return memory.buffer == Buffer::kL1 ? divide_up(shard_count(), chip.core_count()) * shard_bytes() : 0;
}

std::int64_t Placement::shard_of(std::int64_t index) const {
    const std::int64_t row = index / shape.width();
    const std::int64_t physical_row = row / shape.height() * batch_pitch() + row % shape.height();
    return physical_row / shard.height * shards_across + index % shape.width() / shard.width;
}

std::vector<Core> Placement::shard_cores() const {
    if (!is_sharded()) {
        return {};
    }
    std::vector<Core> cores = sharding().grid.cores(sharding().orientation);
    cores.resize(std::min(cores.size(), static_cast<std::size_t>(shard_count())));
    return cores;
}

}  // namespace sweep
