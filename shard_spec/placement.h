// Shard geometry: how a memory config cuts a tensor, and what each piece takes.
#pragma once

#include "shard_spec/chip.h"
#include "shard_spec/memory.h"

namespace sweep {

// Defined for illegal configs too, since the rules are written in its terms.
struct Placement {
    Placement(const Shape& shape, DType dtype, Layout layout, const Memory& memory, Extent tile = kUsualTile,
              Extent extra_padding = {});

    Shape shape;
    DType dtype;
    Layout layout;
    Memory memory;
    Extent tile;
    // The rows and columns that each batch has beyond the least padding.
    Extent extra_padding;
    // The tensor in two dimensions. TILE pads each batch to whole tiles.
    Extent physical;
    // For an interleaved tensor, a page: a tile, or a row. For ND, the last two dimensions of a shard.
    Extent shard;
    std::int64_t shards_down;
    std::int64_t shards_across;

    bool is_sharded() const { return memory.sharding.has_value(); }
    bool is_sharded_in_l1() const { return is_sharded() && memory.buffer == Buffer::kL1; }
    bool is_nd() const { return is_sharded() && sharding().strategy == Strategy::kNd; }
    bool is_tiled() const { return layout == Layout::kTile; }
    const Sharding& sharding() const { return memory.sharding.value(); }
    std::int64_t shard_count() const { return shards_down * shards_across; }
    // Physical rows from the start of one batch to the start of the next.
    std::int64_t batch_pitch() const { return shape.batches() == 0 ? 0 : physical.height / shape.batches(); }
    // What the last shard down and the last shard across hold; 0 where that shard is full.
    Extent remainder() const {
        return {(is_nd() ? batch_pitch() : physical.height) % shard.height, physical.width % shard.width};
    }
    bool is_uneven() const { return remainder() != Extent{}; }
    // How many batches an ND shard spans; otherwise 1.
    std::int64_t shard_depth() const;
    // A page is a tile, or one row of a shard.
    Extent pages_in_shard() const;
    std::int64_t page_bytes() const;
    std::int64_t shard_bytes() const;
    // What the tensor takes on each core; 0 in DRAM.
    std::int64_t l1_bytes(const Chip& chip) const;
    // The shard, numbered row by row, that holds the element at a row-major index.
    std::int64_t shard_of(std::int64_t index) const;
    // The core of each shard; ND deals them round and round. Shorter than shard_count() where the shards do not fit;
    // empty if interleaved.
    std::vector<Core> shard_cores() const;
};

// How many shards a BLOCK grid has room for, down (height) and across (width).
Extent block_capacity(const Sharding& sharding);

}  // namespace sweep
