// The bytes of TT-NN's tiles and number formats.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "kernels/formats/host_tensor.h"
#include "shard_spec/tensor.h"

namespace sweep {

constexpr std::int64_t kFaceSide = 16;

// Where the element at (row, column) of a tile lies in face order: four 16x16 faces, row by row.
constexpr std::int64_t face_index(std::int64_t row, std::int64_t column) {
    return ((row / kFaceSide * 2 + column / kFaceSide) * kFaceSide + row % kFaceSide) * kFaceSide + column % kFaceSide;
}

// To nearest even. NaN becomes 0xFFFF.
std::uint16_t to_bfloat16(float value);

// The nearest value that the host form of a float dtype holds.
double round_to(DType dtype, double value);

// With the fewest digits that tell it from its neighbours in the dtype: "-5.03" in bfloat16, "14.999999" in float32.
std::string value_text(double value, DType dtype);
// "[-87, -5.03]", or the one value that it holds.
std::string interval_text(double low, double high, DType dtype);

// Between host form (see host_tensor.h) and floats. An integer is the bits of a 32-bit word.
void unpack_elements(DType dtype, const std::byte* host, std::int64_t count, float* values);
void pack_elements(DType dtype, const float* values, std::int64_t count, std::byte* host);

// Between a stored tile and its 1,024 elements in face order, as above.
void unpack_tile(DType dtype, const std::byte* tile, float* faces);
void pack_tile(DType dtype, const float* faces, std::byte* tile);

// Between a stored tile and 32 rows of 32 elements in host form, which start `pitch_bytes` apart.
void tilize(DType dtype, const std::byte* host, std::int64_t pitch_bytes, std::byte* tile);
void untilize(DType dtype, const std::byte* tile, std::byte* host, std::int64_t pitch_bytes);

// Rounds each 16 values as a block float stores them. `count` is a multiple of 16.
void quantise_blocks(DType dtype, float* values, std::int64_t count);

}  // namespace sweep
