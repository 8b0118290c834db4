// Moving a tensor between the host and the model's memory.
#pragma once

#include "harness/devices/model/memory.h"

namespace sweep {

// `host` is in host form (see kernels/formats/host_tensor.h).
void upload(const std::byte* host, const DeviceTensor& tensor);
// A shard that has no core reads as zeros.
void download(const DeviceTensor& tensor, std::byte* host, const TensorLimits& limits);

// A tile, or one row of a shard.
struct Page {
    // Null if its shard has no core.
    std::byte* data;
    std::int64_t shard;
    // Of its first element, in the host tensor.
    std::int64_t host_index;
    // How much of it is not padding.
    Extent filled;
};

// The pages that hold elements, in the tensor's row-major order.
template <typename Visit>
void for_each_page(const DeviceTensor& tensor, Visit visit) {
    const Placement& placement = tensor.placement;
    const Extent size = placement.is_tiled() ? Extent{kTileSide, kTileSide} : Extent{1, placement.shard.width};
    const Extent pages = placement.pages_in_shard();
    const std::int64_t page_bytes = placement.page_bytes();
    const std::int64_t batches = placement.shape.batches();
    const std::int64_t height = placement.shape.height();
    const std::int64_t width = placement.shape.width();
    std::int64_t first_shard = 0;
    std::int64_t page_row = 0;
    for (std::int64_t batch = 0; batch < batches; ++batch) {
        for (std::int64_t row = 0; row < height; row += size.height) {
            std::int64_t column = 0;
            for (std::int64_t shard = first_shard; column < width; ++shard) {
                std::byte* data = tensor.shard(shard);
                for (std::int64_t i = 0; i < pages.width && column < width; ++i, column += size.width) {
                    visit(Page{data == nullptr ? nullptr : data + (page_row * pages.width + i) * page_bytes,
                               shard,
                               (batch * height + row) * width + column,
                               {std::min(size.height, height - row), std::min(size.width, width - column)}});
                }
            }
            if (++page_row == pages.height) {
                page_row = 0;
                first_shard += placement.shards_across;
            }
        }
    }
}

}  // namespace sweep
