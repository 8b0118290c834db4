// A tensor on the host: row-major and unpadded, as bfloat16 (block floats too), float32 or int32.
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

// A view: it owns nothing.
struct HostTensor {
    const std::byte* data = nullptr;
    DType dtype = DType::kBfloat16;
    std::int64_t elements = 0;

    std::int64_t bytes() const { return elements * element_bytes(dtype); }

    double operator[](std::int64_t index) const {
        if (dtype == DType::kInt32) {
            return load<std::int32_t>(index);
        }
        return dtype == DType::kFloat32 ? load<float>(index) : from_bfloat16(load<std::uint16_t>(index));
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
