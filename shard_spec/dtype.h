// The dtypes, as one table.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "shard_spec/names.h"

namespace sweep {

constexpr std::int64_t kTileSide = 32;
constexpr std::int64_t kTileElements = kTileSide * kTileSide;
// This many elements of a row share an exponent in a block float.
constexpr std::int64_t kBlockElements = 16;

enum class DType : std::uint8_t { kBfloat16, kBfloat8B, kBfloat4B, kFloat32, kInt32, kUint8, kUint16, kUint32 };

struct DTypeRecord {
    enum class Kind : std::uint8_t { kFloat, kBlockFloat, kSigned, kUnsigned };

    std::string_view name;
    Kind kind;
    // How the host and a row-major shard hold it. Every block-float value is also a bfloat16 value.
    DType host;
    int stored_bits;
    // After the binary point of a number, or of the largest number of a block.
    int fraction_bits;
    // Suites draw it without being asked.
    bool usual;
};

// In the order of DType.
inline constexpr auto kDTypes = std::to_array<DTypeRecord>({
    {"bfloat16", DTypeRecord::Kind::kFloat, DType::kBfloat16, 16, 7, true},
    {"bfloat8_b", DTypeRecord::Kind::kBlockFloat, DType::kBfloat16, 8, 6, true},
    {"bfloat4_b", DTypeRecord::Kind::kBlockFloat, DType::kBfloat16, 4, 2, false},
    {"float32", DTypeRecord::Kind::kFloat, DType::kFloat32, 32, 23, true},
    {"int32", DTypeRecord::Kind::kSigned, DType::kInt32, 32, 0, true},
    {"uint8", DTypeRecord::Kind::kUnsigned, DType::kUint8, 8, 0, false},
    {"uint16", DTypeRecord::Kind::kUnsigned, DType::kUint16, 16, 0, false},
    {"uint32", DTypeRecord::Kind::kUnsigned, DType::kUint32, 32, 0, false},
});

template <>
inline constexpr auto kNames<DType> = [] {
    std::array<std::string_view, kDTypes.size()> names;
    std::ranges::transform(kDTypes, names.begin(), &DTypeRecord::name);
    return names;
}();

constexpr const DTypeRecord& record_of(DType dtype) {
    return kDTypes[static_cast<std::size_t>(dtype)];
}

constexpr bool is_block_float(DType dtype) {
    return record_of(dtype).kind == DTypeRecord::Kind::kBlockFloat;
}

constexpr bool is_unsigned(DType dtype) {
    return record_of(dtype).kind == DTypeRecord::Kind::kUnsigned;
}

constexpr bool is_integer(DType dtype) {
    return is_unsigned(dtype) || record_of(dtype).kind == DTypeRecord::Kind::kSigned;
}

// These two are for an integer dtype.
constexpr std::int64_t least_integer(DType dtype) {
    return is_unsigned(dtype) ? 0 : -(std::int64_t{1} << (record_of(dtype).stored_bits - 1));
}

constexpr std::int64_t greatest_integer(DType dtype) {
    return least_integer(dtype) + (std::int64_t{1} << record_of(dtype).stored_bits) - 1;
}

// NaN, infinities, -0 and subnormals.
constexpr bool has_special_values(DType dtype) {
    return record_of(dtype).kind == DTypeRecord::Kind::kFloat;
}

constexpr int fraction_bits(DType dtype) {
    return record_of(dtype).fraction_bits;
}

// On the host and in a row-major shard.
constexpr std::int64_t element_bytes(DType dtype) {
    return record_of(record_of(dtype).host).stored_bits / 8;
}

constexpr std::int64_t tile_bytes(DType dtype, std::int64_t elements = kTileElements) {
    const std::int64_t exponent_bytes = is_block_float(dtype) ? elements / kBlockElements : 0;
    return exponent_bytes + elements * record_of(dtype).stored_bits / 8;
}

}  // namespace sweep
