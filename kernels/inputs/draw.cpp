#include "kernels/inputs/draw.h"

#include "shard_spec/tensor.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/inputs/draw.cpp"
#include <hwy/foreach_target.h>  // Before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sweep::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

void draw_blocks(std::uint64_t key, std::int64_t first, std::span<const Window> windows, float* values) {
    constexpr hn::CappedTag<std::uint32_t, kBlockElements> kBits;
    constexpr hn::RebindToSigned<decltype(kBits)> kWords;
    constexpr hn::RebindToFloat<decltype(kBits)> kFloats;
    constexpr std::int64_t kLanes = hn::MaxLanes(kBits);
    const auto high_key = hn::Set(kBits, static_cast<std::uint32_t>(key >> 32U));
    auto position = hn::Iota(kBits, static_cast<std::uint32_t>(first) + static_cast<std::uint32_t>(key));
    for (const auto [low, high] : windows) {
        // Halved first, so that the widest range does not overflow.
        const auto centre = hn::Set(kFloats, low / 2 + high / 2);
        const auto radius = hn::Set(kFloats, high / 2 - low / 2);
        for (std::int64_t i = 0; i < kBlockElements; i += kLanes, values += kLanes) {
            auto bits = hn::Mul(hn::Xor(position, hn::ShiftRight<16>(position)), hn::Set(kBits, kFirstMultiplier));
            bits = hn::Xor(hn::Xor(bits, hn::ShiftRight<15>(bits)), high_key);
            bits = hn::Mul(bits, hn::Set(kBits, kSecondMultiplier));
            bits = hn::Xor(bits, hn::ShiftRight<16>(bits));
            const auto unit = hn::Mul(hn::ConvertTo(kFloats, hn::BitCast(kWords, bits)), hn::Set(kFloats, 0x1p-31F));
            const auto value = hn::Add(centre, hn::Mul(unit, radius));
            hn::StoreU(hn::Min(hn::Max(value, hn::Set(kFloats, low)), hn::Set(kFloats, high)), kFloats, values);
            position = hn::Add(position, hn::Set(kBits, kLanes));
        }
    }
}

}  // namespace
}  // namespace sweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sweep {

HWY_EXPORT(draw_blocks);

void draw_blocks(std::uint64_t key, std::int64_t first, std::span<const Window> windows, float* values) {
    HWY_DYNAMIC_DISPATCH(draw_blocks)(key, first, windows, values);
}

}  // namespace sweep
#endif
