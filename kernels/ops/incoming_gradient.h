// The incoming gradient that a gradient op is given beside each input.
//
// It is a function of the input's value, so that a gradient op is a function of one number as every other op is. One
// twin then answers for many shapes, and an error belongs to an input. An element that meets its neighbour's gradient
// still shows, since neighbours differ.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace sweep {

// Zero and both signs. Even a block of bfloat4_b holds any of these together.
constexpr auto kGradientValues =
    std::to_array<float>({0, 1, -1, 0.5, -0.5, 1.5, -1.5, 0.75, -0.75, 1.25, -1.25, 1.75, -1.75, 0.25, -0.25, 1});
constexpr std::uint32_t kGradientHash = 0x5BD1E995;

constexpr float incoming_gradient(float input) {
    const auto bits = std::bit_cast<std::uint32_t>(input);
    // A platform may take a subnormal for 0, and NaN for an infinity or the largest number.
    if (const std::uint32_t exponent = bits >> 23U & 0xFFU; exponent == 0 || exponent >= 0xFE) {
        return 1;
    }
    const float value = kGradientValues.at(bits * kGradientHash >> 28U);
    // Kinks lie at round numbers, where a 0 would hide a wrong branch.
    if (value == 0) {
        return (bits & 0xFFFFFU) == 0 ? 1 : 0;
    }
    // Beside a float32 input it has bits that bfloat16 would lose.
    return std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) | (bits & 0xFFFFU));
}

}  // namespace sweep
