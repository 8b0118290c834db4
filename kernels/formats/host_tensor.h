// A tensor on the host: row-major and unpadded, in its own dtype, or as bfloat16 for a block float.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include <cmath>
#include "shard_spec/tensor.h"

namespace sweep {

inline float from_bfloat16(std::uint16_t bits) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits) << 16U);
}

// Unlike ==, it tells -0 from +0, and takes any NaN for any other.
inline bool same_bits(double left, double right) {
    return std::bit_cast<std::uint64_t>(left) == std::bit_cast<std::uint64_t>(right) ||
           (std::isnan(left) && std::isnan(right));
}

// Counted from 0, so that neighbours differ by 1.
inline std::int64_t place_among_floats(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    return bits >> 31U != 0 ? -std::int64_t{bits & 0x7FFFFFFFU} : std::int64_t{bits};
}

// A view: it owns nothing.
struct HostTensor {
    const std::byte* data = nullptr;
    DType dtype = DType::kBfloat16;
    std::int64_t elements = 0;

    std::int64_t bytes() const { return elements * element_bytes(dtype); }

    double operator[](std::int64_t index) const {
        switch (dtype) {
            case DType::kFloat32:
                return load<float>(index);
            case DType::kInt32:
                return load<std::int32_t>(index);
            case DType::kUint8:
                return load<std::uint8_t>(index);
            case DType::kUint16:
                return load<std::uint16_t>(index);
            case DType::kUint32:
                return load<std::uint32_t>(index);
            default:
                return from_bfloat16(load<std::uint16_t>(index));
        }
    }

private:
    template <typename Element>
    Element load(std::int64_t index) const {
        Element value;
        std::memcpy(&value, data + index * sizeof(Element), sizeof(Element));
        return value;
    }
};

}  // namespace sweep
