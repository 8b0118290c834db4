#include "harness/devices/model/memory.h"

#include <fmt/core.h>

namespace sweep {

DeviceMemory::DeviceMemory(const TensorLimits& limits)
    : chip_(limits.chip), reserved_l1_bytes_(limits.reserved_l1_bytes), l1_top_(chip_.l1_bytes) {
    // One core more, so that an access past the last core's L1 is a wrong answer like any other.
    l1_.reserve((chip_.core_count() + 1) * chip_.l1_bytes);
}

DeviceTensor DeviceMemory::allocate(Placement placement, std::int64_t margin_bytes, int slot) {
    if (placement.memory.buffer == Buffer::kDram) {
        const std::int64_t count = placement.is_sharded() ? placement.shard_count() : 1;
        const std::int64_t bytes = placement.shard_count() / count * placement.shard_bytes();
        const std::int64_t pitch = bytes + 2 * margin_bytes;
        std::byte* start = dram_.at(slot).reserve(count * pitch) + margin_bytes;
        std::vector<Region> regions(count);
        for (std::int64_t i = 0; i < count; ++i) {
            regions[i].start = start + i * pitch;
        }
        return {std::move(placement), 0, bytes, std::move(regions)};
    }
    const std::int64_t bytes = placement.l1_bytes(chip_);
    if (bytes + 2 * margin_bytes > free_l1_bytes()) {
        throw OutOfMemory(fmt::format("out of memory: a buffer needs {} bytes of L1 on a core, and {} are free", bytes,
                                      free_l1_bytes()));
    }
    l1_top_ -= bytes + 2 * margin_bytes;
    const std::int64_t address = l1_top_ + margin_bytes;
    std::vector<Core> cores = placement.shard_cores();
    if (!placement.is_sharded()) {
        for (int i = 0; i < std::min<std::int64_t>(chip_.core_count(), placement.shard_count()); ++i) {
            cores.push_back({i % chip_.grid_x, i / chip_.grid_x});
        }
    }
    std::vector<Region> regions;
    regions.reserve(cores.size());
    for (const Core core : cores) {
        regions.push_back({l1(core) + address, core});
    }
    return {std::move(placement), address, bytes, std::move(regions)};
}

}  // namespace sweep
