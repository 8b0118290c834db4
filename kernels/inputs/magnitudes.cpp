#include "kernels/inputs/magnitudes.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include <utility>
#include "kernels/inputs/draw.h"

namespace sweep {
namespace {

constexpr std::uint32_t kSignBit = 0x80000000U;
constexpr std::uint32_t kInfinityBits = 0x7F800000U;

// The places where the result changes its sign or its class, found by halving the gaps between bfloat16 values.
std::vector<float> turning_points(const InputSpec& spec) {
    constexpr std::uint32_t kStride = 1U << 16U;
    constexpr std::uint32_t kFirstNormalBits = 0x00800000U;
    // A periodic function has thousands of roots. Those nearest to 1 are kept.
    constexpr std::size_t kMostTurningPoints = 48;
    const auto kind_at = [&](std::uint32_t bits) {
        const auto result = static_cast<float>(spec.op->answer(std::bit_cast<float>(bits), spec.scalars));
        return std::pair(std::fpclassify(result), result < 0);
    };
    std::vector<float> points;
    for (const std::uint32_t sign : {0U, kSignBit}) {
        auto kind = kind_at(sign | kFirstNormalBits);
        for (std::uint32_t start = kFirstNormalBits; start + kStride < kInfinityBits; start += kStride) {
            const auto before = std::exchange(kind, kind_at(sign | (start + kStride)));
            if (before != kind) {
                points.push_back(std::bit_cast<float>(sign | start));
            }
        }
    }
    std::ranges::stable_sort(points, {}, [](float point) { return std::abs(std::ilogb(point)); });
    points.resize(std::min(points.size(), kMostTurningPoints));
    for (float& point : points) {
        auto bits = std::bit_cast<std::uint32_t>(point);
        const auto before = kind_at(bits);
        for (std::uint32_t step = kStride / 2; step > 0; step /= 2) {
            bits += kind_at(bits + step) == before ? step : 0;
        }
        point = std::bit_cast<float>(bits);
    }
    return points;
}

}  // namespace

FloatMagnitudes::FloatMagnitudes(const InputSpec& spec, std::uint64_t key)
    : key_(key), landmarks_(turning_points(spec)) {
    std::vector<double> others = spec.op->knees != nullptr ? spec.op->knees(spec.scalars) : std::vector<double>{};
    others.insert(others.end(), {spec.op->domain.low, spec.op->domain.high, -1, 1, kLargestFloat, -kLargestFloat});
    for (const double point : others) {
        if (std::isnormal(static_cast<float>(point))) {
            landmarks_.push_back(static_cast<float>(point));
        }
    }
}

float FloatMagnitudes::at(std::int64_t index) const {
    const auto place = static_cast<std::uint32_t>(index % kPeriod);
    const std::uint32_t random = random_bits(key_, index);
    if (place < kPatterns) {
        // Zeros, infinities and powers of two stay whole.
        const bool is_power_of_two = (place & 0x7FU) == 0;
        return std::bit_cast<float>(place << 16U | (is_power_of_two ? 0 : random >> 16U));
    }
    // Each landmark gets itself and its nearest neighbours, and then values at every distance up to a factor of two.
    constexpr std::int64_t kNeighbours = 16;
    const std::int64_t turn = (place - kPatterns) / std::ssize(landmarks_);
    const std::int64_t distance = turn <= 2 * kNeighbours ? (turn + 1) / 2 : (random >> 9U) >> (turn / 2 % 20);
    const auto bits = std::bit_cast<std::uint32_t>(landmarks_[(place - kPatterns) % landmarks_.size()]);
    const std::int64_t size = (bits & ~kSignBit) + (turn % 2 == 0 ? distance : -distance);
    return std::bit_cast<float>((bits & kSignBit) |
                                static_cast<std::uint32_t>(std::clamp<std::int64_t>(size, 0, kInfinityBits - 1)));
}

std::int32_t integer_magnitude(std::uint64_t key, std::int64_t index) {
    constexpr std::int64_t kEachPower = 6;
    if (index < 32 * kEachPower) {
        const std::int64_t size = (std::int64_t{1} << (index / kEachPower)) + index % 3 - 1;
        return static_cast<std::int32_t>(index % kEachPower < 3 ? size : -size);
    }
    return static_cast<std::int32_t>(random_bits(key, index)) >> (index % 32);
}

}  // namespace sweep
