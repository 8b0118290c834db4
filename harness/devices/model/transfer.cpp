#include "harness/devices/model/transfer.h"

#include <cstring>

#include "kernels/formats/formats.h"

namespace sweep {
namespace {

constexpr Extent kWholeTile{kTileSide, kTileSide};

// A tile in host form, for the tiles that the tensor does not fill.
struct Staging {
    static constexpr std::int64_t kPitchBytes = kTileSide * sizeof(float);
    alignas(64) std::array<std::byte, kTileSide * kPitchBytes> bytes;
};

void copy_rows(const std::byte* from, std::int64_t from_pitch, std::byte* to, std::int64_t to_pitch, std::int64_t rows,
               std::int64_t row_bytes) {
    for (std::int64_t row = 0; row < rows; ++row) {
        std::memcpy(to + row * to_pitch, from + row * from_pitch, row_bytes);
    }
}

}  // namespace

void upload(const std::byte* host, const DeviceTensor& tensor) {
    const DType dtype = tensor.placement.dtype;
    const bool tiled = tensor.placement.is_tiled();
    const std::int64_t size = element_bytes(dtype);
    const std::int64_t pitch = tensor.placement.shape.width() * size;
    const std::int64_t page_bytes = tensor.placement.page_bytes();
    for_each_page(tensor, [&](const Page& page) {
        if (page.data == nullptr) {
            return;
        }
        const std::byte* source = host + page.host_index * size;
        const std::int64_t row_bytes = page.filled.width * size;
        if (!tiled) {
            std::memcpy(page.data, source, row_bytes);
            std::fill(page.data + row_bytes, page.data + page_bytes, std::byte{0});
        } else if (page.filled == kWholeTile) {
            tilize(dtype, source, pitch, page.data);
        } else {
            Staging staging{};
            copy_rows(source, pitch, staging.bytes.data(), Staging::kPitchBytes, page.filled.height, row_bytes);
            tilize(dtype, staging.bytes.data(), Staging::kPitchBytes, page.data);
        }
    });
}

void download(const DeviceTensor& tensor, std::byte* host, const TensorLimits& limits) {
    const Placement& placement = tensor.placement;
    const DType dtype = placement.dtype;
    const bool tiled = placement.is_tiled();
    const std::int64_t size = element_bytes(dtype);
    const std::int64_t pitch = placement.shape.width() * size;
    // An old runtime moves a shard's rows as 32-bit words, and corrupts those that end in half of one.
    const bool ends_in_half_word =
        !limits.odd_row_bytes && !tiled && placement.is_sharded() && placement.shard.width * size % 4 != 0;
    for_each_page(tensor, [&](const Page& page) {
        std::byte* target = host + page.host_index * size;
        const std::int64_t row_bytes = page.filled.width * size;
        if (page.data == nullptr) {
            for (std::int64_t row = 0; row < page.filled.height; ++row) {
                std::memset(target + row * pitch, 0, row_bytes);
            }
        } else if (!tiled) {
            std::memcpy(target, page.data, row_bytes);
            std::fill(target + row_bytes - (ends_in_half_word ? size : 0), target + row_bytes, std::byte{0});
        } else if (page.filled == kWholeTile) {
            untilize(dtype, page.data, target, pitch);
        } else {
            Staging staging;
            untilize(dtype, page.data, staging.bytes.data(), Staging::kPitchBytes);
            copy_rows(staging.bytes.data(), Staging::kPitchBytes, target, pitch, page.filled.height, row_bytes);
        }
    });
}

}  // namespace sweep
