#include "kernels/judge/platform_traits.h"

#include <array>
#include <cmath>
#include <limits>

#include "kernels/formats/formats.h"

namespace sweep {
namespace {

using FloatLimits = std::numeric_limits<float>;

enum SpecialPlace : std::uint8_t { kNanAt, kPlusInfinityAt, kMinusInfinityAt, kMinusZeroAt, kSubnormalAt };
constexpr std::array kSpecialValues{FloatLimits::quiet_NaN(), FloatLimits::infinity(), -FloatLimits::infinity(), -0.0F,
                                    FloatLimits::min() / 2};

}  // namespace

std::vector<double> PlatformTraits::stand_ins(double value) const {
    // A NaN has a sign too, which it may keep as it becomes an infinity.
    if (std::isnan(value)) {
        return nan ? std::vector{*nan, -*nan} : std::vector<double>{};
    }
    if (std::isinf(value)) {
        const std::optional<double>& other = value > 0 ? plus_infinity : minus_infinity;
        return other ? std::vector{*other} : std::vector<double>{};
    }
    const bool flushed = flushes_subnormals && value != 0 && std::abs(value) < FloatLimits::min();
    if (flushed || (loses_negative_zero && value == 0 && std::signbit(value))) {
        return {0.0, std::copysign(0.0, value)};
    }
    return {};
}

std::vector<std::byte> special_values_tile(DType dtype) {
    std::array<float, kTileElements> values{};
    std::ranges::copy(kSpecialValues, values.begin());
    std::vector<std::byte> tile(kTileElements * element_bytes(dtype));
    pack_elements(dtype, values.data(), kTileElements, tile.data());
    return tile;
}

PlatformTraits read_traits(const HostTensor& output) {
    const auto changed = [&](SpecialPlace place) {
        const double got = output[place];
        const bool kept = place == kNanAt ? std::isnan(got) : got == kSpecialValues.at(place);
        return kept ? std::nullopt : std::optional(got);
    };
    return {.nan = changed(kNanAt),
            .plus_infinity = changed(kPlusInfinityAt),
            .minus_infinity = changed(kMinusInfinityAt),
            .loses_negative_zero = output[kMinusZeroAt] == 0 && !std::signbit(output[kMinusZeroAt]),
            .flushes_subnormals = output[kSubnormalAt] == 0};
}

}  // namespace sweep
