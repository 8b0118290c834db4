// The model's memory: an L1 for each core, and DRAM.
#pragma once

#include <stdexcept>

#include "kernels/formats/page_buffer.h"
#include "shard_spec/rules.h"

namespace sweep {

// What the runtime throws.
class Refusal : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

class OutOfMemory : public Refusal {
public:
    using Refusal::Refusal;
};

// What a tensor takes of one core's L1, or of DRAM.
struct Region {
    std::byte* start;
    Core core;
};

struct DeviceTensor {
    Placement placement;
    // In L1: the same on every core.
    std::int64_t address;
    std::int64_t region_bytes;
    // A sharded tensor has one for each shard that found a core. Interleaved pages are dealt to them in turn.
    std::vector<Region> regions;
    std::int64_t shard_bytes = placement.shard_bytes();

    // Null for a shard that has no core.
    std::byte* shard(std::int64_t index) const {
        const auto count = std::ssize(regions);
        if (placement.is_sharded()) {
            return index < count ? regions[index].start : nullptr;
        }
        return regions[index % count].start + index / count * shard_bytes;
    }
};

// As in TT-NN, L1 is handed out from the top down, at the same addresses on all cores, and keeps its data when freed.
class DeviceMemory {
public:
    explicit DeviceMemory(const TensorLimits& limits);

    std::int64_t free_l1_bytes() const { return l1_top_ - reserved_l1_bytes_; }
    // With `margin_bytes` of room on both sides. There is one tensor for each `slot`, 0 or 1. Throws OutOfMemory.
    DeviceTensor allocate(Placement placement, std::int64_t margin_bytes, int slot);
    void free_all() { l1_top_ = chip_.l1_bytes; }

    std::byte* l1(Core core) const { return l1_.data() + (core.y * chip_.grid_x + core.x) * chip_.l1_bytes; }

private:
    Chip chip_;
    std::int64_t reserved_l1_bytes_;
    PageBuffer l1_{PageBuffer::Use::kSparse};
    std::array<PageBuffer, 2> dram_;
    std::int64_t l1_top_;
};

}  // namespace sweep
