// Memory configs: where a tensor is asked to live.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "shard_spec/dtype.h"
#include "shard_spec/tensor.h"

namespace sweep {

enum class Buffer : std::uint8_t { kDram, kL1 };
template <>
inline constexpr auto kNames<Buffer> = std::to_array<std::string_view>({"DRAM", "L1"});

enum class Strategy : std::uint8_t { kHeight, kWidth, kBlock, kNd };
template <>
inline constexpr auto kNames<Strategy> = std::to_array<std::string_view>({"HEIGHT", "WIDTH", "BLOCK", "ND"});

enum class Orientation : std::uint8_t { kRowMajor, kColMajor };
template <>
inline constexpr auto kNames<Orientation> = std::to_array<std::string_view>({"ROW_MAJOR", "COL_MAJOR"});

struct Extent {
    std::int64_t height = 0;
    std::int64_t width = 0;
    bool operator==(const Extent&) const = default;
};

constexpr Extent kUsualTile{kTileSide, kTileSide};

struct Core {
    int x = 0;
    int y = 0;
    bool operator==(const Core&) const = default;
};

// Both corners are inside it.
struct CoreRange {
    Core start;
    Core end;

    int columns() const { return end.x - start.x + 1; }
    int rows() const { return end.y - start.y + 1; }
    bool operator==(const CoreRange&) const = default;
};

// One or more ranges that do not overlap.
struct Grid {
    static constexpr int kMaxSide = 256;
    static constexpr std::size_t kMaxRanges = 64;

    std::vector<CoreRange> ranges;

    static Grid rectangle(int y, int x) { return {{{{0, 0}, {x - 1, y - 1}}}}; }
    // Whether ttnn.CoreGrid can say it: one range that starts at core (0,0).
    bool is_plain() const { return ranges.size() == 1 && ranges[0].start == Core{}; }
    int core_count() const;
    CoreRange bounds() const;
    // In the order that shards are dealt: range by range, along x first for ROW_MAJOR and y first for COL_MAJOR.
    std::vector<Core> cores(Orientation orientation) const;
    bool has_all(const std::vector<Core>& wanted) const;
    bool operator==(const Grid&) const = default;
};

// The arguments of ttnn.create_sharded_memory_config_, or for ND those of ttnn.NdShardSpec.
struct Sharding {
    Strategy strategy = Strategy::kHeight;
    Orientation orientation = Orientation::kRowMajor;
    bool hw_as_shard_shape = false;
    bool tile_layout = false;
    Grid grid{};
    // Stands in place of the two flags. A grid that is not plain needs it.
    std::optional<Extent> shard_shape{};
    // For ND, the whole shape of a shard. `shard_shape` has its last two dimensions.
    std::vector<std::int64_t> nd_shard_shape{};

    static Sharding nd(Orientation orientation, Grid grid, std::vector<std::int64_t> shard);

    bool operator==(const Sharding&) const = default;
};

// Interleaved in `buffer`, unless there is a sharding. In DRAM, a sharding's cores stand for banks.
struct Memory {
    Buffer buffer = Buffer::kDram;
    std::optional<Sharding> sharding{};

    static Memory sharded(Sharding sharding) { return {Buffer::kL1, std::move(sharding)}; }
    bool operator==(const Memory&) const = default;
};

// "2x4" (y by x), or "(1,2)-(2,3)+(4,4)-(4,4)" with cores as (x,y).
std::string to_string(const Grid& grid);
// "DRAM", or "BLOCK COL_MAJOR on 2x4".
std::string to_string(const Memory& memory);

}  // namespace sweep
