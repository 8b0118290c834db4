#include "kernels/inputs/slices.h"

#include <algorithm>
#include <bit>

#include "kernels/formats/host_tensor.h"
#include "kernels/inputs/draw.h"

namespace sweep {
namespace {

float float_at(std::int64_t place) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(place < 0 ? 0x80000000 - place : place));
}

std::int64_t place_within_range(double value) {
    return place_among_floats(static_cast<float>(std::clamp(value, -kLargestFloat, kLargestFloat)));
}

}  // namespace

float slice_value(const InputSpec& spec, std::int64_t index) {
    if (const std::optional<Interval>& range = spec.stimulus.range) {
        const std::int64_t first = place_within_range(range->low);
        return float_at(first + index % (place_within_range(range->high) - first + 1));
    }
    // Without the scatter, all values of one slice would end in the same bits.
    const std::uint64_t low_bits = (spec.seed + random_bits(0, index % kSliceElements)) % kSlices;
    return std::bit_cast<float>(static_cast<std::uint32_t>(index * kSlices + low_bits));
}

Interval neighbours_of(float centre, std::int64_t count) {
    const std::int64_t last = place_within_range(kLargestFloat);
    const std::int64_t first = std::clamp(place_among_floats(centre) - count / 2, -last, last - count + 1);
    return {float_at(first), float_at(first + count - 1)};
}

}  // namespace sweep
