// Random numbers that depend on a key and a position alone, so that any part of an input can be made at any time.
#pragma once

#include <cstdint>
#include <span>

namespace sweep {

// Chris Wellons's "lowbias32" constants. The kernel behind draw_blocks does the same to many positions at once.
constexpr std::uint32_t kFirstMultiplier = 0x7FEB352DU;
constexpr std::uint32_t kSecondMultiplier = 0x846CA68BU;

constexpr std::uint32_t random_bits(std::uint64_t key, std::int64_t position) {
    std::uint32_t bits = static_cast<std::uint32_t>(position) + static_cast<std::uint32_t>(key);
    bits = (bits ^ bits >> 16U) * kFirstMultiplier;
    bits = (bits ^ bits >> 15U ^ static_cast<std::uint32_t>(key >> 32U)) * kSecondMultiplier;
    return bits ^ bits >> 16U;
}

// Where the 16 elements of a block are drawn from.
struct Window {
    float low;
    float high;
};

// Fills 16 values for each window, uniformly. `first` is the position of the first value.
void draw_blocks(std::uint64_t key, std::int64_t first, std::span<const Window> windows, float* values);

}  // namespace sweep
