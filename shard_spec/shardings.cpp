#include "shard_spec/shardings.h"

#include <algorithm>
#include <numeric>

namespace sweep {
namespace {

constexpr std::int64_t kRowMajorWidthUnit = 8;

Extent fitted_shard(Extent physical, Layout layout, const Sharding& sharding) {
    const Extent room = shard_capacity(sharding);
    Extent shard = physical;
    if (sharding.strategy != Strategy::kHeight) {
        shard.width =
            round_up(divide_up(physical.width, room.width), layout == Layout::kTile ? kTileSide : kRowMajorWidthUnit);
    }
    if (sharding.strategy != Strategy::kWidth) {
        const std::int64_t unit =
            layout == Layout::kTile ? kTileSide : kTileElements / std::gcd(kTileElements, shard.width);
        shard.height = round_up(divide_up(physical.height, room.height), unit);
    }
    return shard;
}

}  // namespace

Extent shard_capacity(const Sharding& sharding) {
    if (sharding.strategy == Strategy::kBlock) {
        return block_capacity(sharding);
    }
    const std::int64_t cores = sharding.grid.core_count();
    return sharding.strategy == Strategy::kHeight ? Extent{cores, 1} : Extent{1, cores};
}

std::vector<Sharding> candidate_shardings(const Shape& shape, Layout layout, Strategy strategy, Orientation orientation,
                                          const Chip& chip) {
    const Extent physical = Placement(shape, DType::kBfloat16, layout, {}).physical;
    std::vector<Sharding> candidates;
    for (int y = 1; y <= chip.grid_y; ++y) {
        for (int x = 1; x <= chip.grid_x; ++x) {
            const Sharding plain{strategy, orientation, false, false, Grid::rectangle(y, x)};
            candidates.push_back(plain);
            candidates.emplace_back(plain).tile_layout = true;
            candidates.emplace_back(plain).hw_as_shard_shape = true;
            candidates.emplace_back(plain).shard_shape = fitted_shard(physical, layout, plain);
        }
    }
    std::ranges::stable_sort(candidates, {}, [](const Sharding& sharding) { return sharding.grid.core_count(); });
    return candidates;
}

}  // namespace sweep
