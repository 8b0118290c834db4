#include "kernels/formats.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "kernels/host_tensor.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/formats.cpp"
#include <hwy/foreach_target.h>  // Before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sweep::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Words = hn::CappedTag<std::int32_t, kBlockElements>;
using Word = hn::Vec<Words>;
constexpr Words kWords;
constexpr hn::RebindToUnsigned<Words> kBits;
constexpr hn::RebindToFloat<Words> kFloats;
constexpr hn::Rebind<std::uint16_t, Words> kHalves;
constexpr hn::Rebind<std::uint8_t, Words> kBytes;
constexpr std::int64_t kLanes = hn::MaxLanes(kWords);
constexpr std::int64_t kTileBlocks = kTileElements / kBlockElements;

HWY_INLINE Word splat(std::int32_t value) {
    return hn::Set(kWords, value);
}

// A float32's bits, from and to a float or a bfloat16. The store of a bfloat16 truncates.
HWY_INLINE Word load(const float* from) {
    return hn::BitCast(kWords, hn::LoadU(kFloats, from));
}

HWY_INLINE Word load(const std::uint16_t* from) {
    return hn::ShiftLeft<16>(hn::PromoteTo(kWords, hn::LoadU(kHalves, from)));
}

HWY_INLINE void store(Word bits, float* to) {
    hn::StoreU(hn::BitCast(kFloats, bits), kFloats, to);
}

HWY_INLINE void store(Word bits, std::uint16_t* to) {
    hn::StoreU(hn::TruncateTo(kHalves, hn::ShiftRight<16>(hn::BitCast(kBits, bits))), kHalves, to);
}

// Adds what makes dropping the low `Dropped` bits round to nearest even.
template <int Dropped>
HWY_INLINE Word add_rounding(Word bits) {
    return hn::Add(hn::Add(bits, splat((1 << (Dropped - 1)) - 1)), hn::And(hn::ShiftRight<Dropped>(bits), splat(1)));
}

// Writes a byte for each of 16 elements, with the sign on top, and returns their shared exponent.
template <int Fraction, typename Element>
HWY_INLINE std::uint8_t pack_block(const Element* values, std::uint8_t* codes) {
    const auto exponent = [](Word bits) HWY_ATTR { return hn::And(hn::ShiftRight<23>(bits), splat(0xFF)); };
    Word shared = splat(0);
    for (std::int64_t i = 0; i < kBlockElements; i += kLanes) {
        shared = hn::Max(shared, exponent(load(values + i)));
    }
    shared = hn::MaxOfLanes(kWords, shared);
    for (std::int64_t i = 0; i < kBlockElements; i += kLanes) {
        const Word bits = load(values + i);
        const Word own = exponent(bits);
        const Word significand =
            hn::IfThenZeroElse(hn::Eq(own, splat(0)), hn::Or(hn::And(bits, splat(0x7FFFFF)), splat(0x800000)));
        const Word aligned = hn::Shr(significand, hn::Min(hn::Sub(shared, own), splat(31)));
        const Word magnitude =
            hn::Min(hn::ShiftRight<23 - Fraction>(add_rounding<23 - Fraction>(aligned)), splat((2 << Fraction) - 1));
        const Word code = hn::IfThenZeroElse(hn::Eq(magnitude, splat(0)),
                                             hn::Or(magnitude, hn::And(hn::ShiftRight<24>(bits), splat(0x80))));
        hn::StoreU(hn::TruncateTo(kBytes, hn::BitCast(kBits, code)), kBytes, codes + i);
    }
    return static_cast<std::uint8_t>(hn::GetLane(shared));
}

// What a magnitude of 1 is worth under each shared exponent.
template <int Fraction>
constexpr std::array<float, 256> kSteps = [] {
    std::array<float, 256> steps{};
    double step = 0x1p-127 / (1 << Fraction);
    for (std::size_t exponent = 1; exponent < steps.size(); ++exponent) {
        steps[exponent] = static_cast<float>(step *= 2);
    }
    return steps;
}();

template <int Fraction, typename Element>
HWY_INLINE void unpack_block(std::uint8_t exponent, const std::uint8_t* codes, Element* values) {
    const auto step = hn::Set(kFloats, kSteps<Fraction>[exponent]);
    for (std::int64_t i = 0; i < kBlockElements; i += kLanes) {
        const Word code = hn::PromoteTo(kWords, hn::LoadU(kBytes, codes + i));
        const auto steps = hn::ConvertTo(kFloats, hn::And(code, splat(0x7F)));
        Word magnitude = hn::BitCast(kWords, hn::Mul(steps, step));
        // The runtime adds exponents as integers, so past the largest float it gives NaNs as well as infinities.
        if (HWY_UNLIKELY(exponent == 0xFF)) {
            const Word raised = hn::Add(hn::BitCast(kWords, steps), splat((128 - Fraction) << 23));
            magnitude = hn::IfThenZeroElse(hn::Eq(magnitude, splat(0)), raised);
        }
        store(hn::Or(magnitude, hn::ShiftLeft<24>(hn::And(code, splat(0x80)))), values + i);
    }
}

// A tile's blocks, in the order that they are stored: the rows of its faces.
template <typename Element>
struct Blocks {
    Element* first;
    std::int64_t row_pitch = kBlockElements;
    std::int64_t face_right = kFaceSide * kFaceSide;
    std::int64_t face_down = 2 * kFaceSide * kFaceSide;

    template <typename Visit>
    HWY_INLINE void for_each(Visit visit) const {
        for (std::int64_t face = 0; face < 4; ++face) {
            Element* rows = first + face / 2 * face_down + face % 2 * face_right;
#pragma GCC unroll 4
            for (std::int64_t row = 0; row < kFaceSide; ++row) {
                visit(face * kFaceSide + row, rows + row * row_pitch);
            }
        }
    }
};

template <typename Element, typename Byte>
Blocks<Element> host_blocks(Byte* host, std::int64_t pitch_bytes) {
    const std::int64_t pitch = pitch_bytes / static_cast<std::int64_t>(sizeof(Element));
    return {reinterpret_cast<Element*>(host), pitch, kFaceSide, kFaceSide * pitch};
}

template <typename Element>
void pack_block_tile(DType dtype, Blocks<const Element> blocks, std::byte* tile) {
    auto* exponents = reinterpret_cast<std::uint8_t*>(tile);
    std::uint8_t* stored = exponents + kTileBlocks;
    if (dtype == DType::kBfloat8B) {
        blocks.for_each([=](std::int64_t block, const Element* values)
                            HWY_ATTR { exponents[block] = pack_block<6>(values, stored + block * kBlockElements); });
        return;
    }
    std::array<std::uint8_t, kTileElements> codes;
    blocks.for_each([&](std::int64_t block, const Element* values)
                        HWY_ATTR { exponents[block] = pack_block<2>(values, &codes[block * kBlockElements]); });
    const auto nibble = [&](std::int64_t i) { return (codes[i] >> 4 & 8) | (codes[i] & 7); };
    for (std::int64_t i = 0; i < kTileElements; i += 2) {
        stored[i / 2] = static_cast<std::uint8_t>(nibble(i) | nibble(i + 1) << 4);
    }
}

template <typename Element>
void unpack_block_tile(DType dtype, const std::byte* tile, Blocks<Element> blocks) {
    const auto* exponents = reinterpret_cast<const std::uint8_t*>(tile);
    const std::uint8_t* stored = exponents + kTileBlocks;
    if (dtype == DType::kBfloat8B) {
        blocks.for_each([=](std::int64_t block, Element* values)
                            HWY_ATTR { unpack_block<6>(exponents[block], stored + block * kBlockElements, values); });
        return;
    }
    std::array<std::uint8_t, kTileElements> codes;
    for (std::int64_t i = 0; i < kTileElements; ++i) {
        const int nibble = stored[i / 2] >> (i % 2 * 4);
        codes[i] = static_cast<std::uint8_t>((nibble & 8) << 4 | (nibble & 7));
    }
    blocks.for_each([&](std::int64_t block, Element* values)
                        HWY_ATTR { unpack_block<2>(exponents[block], &codes[block * kBlockElements], values); });
}

template <typename Element>
void copy_to_tile(const std::byte* host, std::int64_t pitch_bytes, std::byte* tile) {
    constexpr std::int64_t kRowBytes = kFaceSide * sizeof(Element);
    host_blocks<const Element>(host, pitch_bytes).for_each([=](std::int64_t block, const Element* values) HWY_ATTR {
        std::memcpy(tile + block * kRowBytes, values, kRowBytes);
    });
}

template <typename Element>
void copy_from_tile(const std::byte* tile, std::byte* host, std::int64_t pitch_bytes) {
    constexpr std::int64_t kRowBytes = kFaceSide * sizeof(Element);
    host_blocks<Element>(host, pitch_bytes).for_each([=](std::int64_t block, Element* values) HWY_ATTR {
        std::memcpy(values, tile + block * kRowBytes, kRowBytes);
    });
}

void unpack_elements(DType dtype, const std::byte* host, std::int64_t count, float* values) {
    if (element_bytes(dtype) == sizeof(float)) {
        std::memcpy(values, host, count * sizeof(float));
        return;
    }
    const auto* halves = reinterpret_cast<const std::uint16_t*>(host);
    std::int64_t i = 0;
#pragma GCC unroll 4
    for (; i + kLanes <= count; i += kLanes) {
        store(load(halves + i), values + i);
    }
    for (; i < count; ++i) {
        values[i] = from_bfloat16(halves[i]);
    }
}

void pack_elements(DType dtype, const float* values, std::int64_t count, std::byte* host) {
    if (element_bytes(dtype) == sizeof(float)) {
        std::memcpy(host, values, count * sizeof(float));
        return;
    }
    auto* halves = reinterpret_cast<std::uint16_t*>(host);
    std::int64_t i = 0;
#pragma GCC unroll 4
    for (; i + kLanes <= count; i += kLanes) {
        const auto is_nan = hn::RebindMask(kWords, hn::IsNaN(hn::LoadU(kFloats, values + i)));
        store(hn::IfThenElse(is_nan, splat(-1), add_rounding<16>(load(values + i))), halves + i);
    }
    for (; i < count; ++i) {
        halves[i] = to_bfloat16(values[i]);
    }
}

void unpack_tile(DType dtype, const std::byte* tile, float* faces) {
    is_block_float(dtype) ? unpack_block_tile<float>(dtype, tile, {faces})
                          : sweep::unpack_elements(dtype, tile, kTileElements, faces);
}

void pack_tile(DType dtype, const float* faces, std::byte* tile) {
    is_block_float(dtype) ? pack_block_tile<float>(dtype, {faces}, tile)
                          : sweep::pack_elements(dtype, faces, kTileElements, tile);
}

void tilize(DType dtype, const std::byte* host, std::int64_t pitch_bytes, std::byte* tile) {
    if (is_block_float(dtype)) {
        pack_block_tile(dtype, host_blocks<const std::uint16_t>(host, pitch_bytes), tile);
    } else {
        (dtype == DType::kBfloat16 ? copy_to_tile<std::uint16_t> : copy_to_tile<float>)(host, pitch_bytes, tile);
    }
}

void untilize(DType dtype, const std::byte* tile, std::byte* host, std::int64_t pitch_bytes) {
    if (is_block_float(dtype)) {
        unpack_block_tile(dtype, tile, host_blocks<std::uint16_t>(host, pitch_bytes));
    } else {
        (dtype == DType::kBfloat16 ? copy_from_tile<std::uint16_t> : copy_from_tile<float>)(tile, host, pitch_bytes);
    }
}

template <int Fraction>
void round_blocks(float* values, std::int64_t count) {
    std::array<std::uint8_t, kBlockElements> codes;
    for (std::int64_t i = 0; i < count; i += kBlockElements) {
        unpack_block<Fraction>(pack_block<Fraction>(values + i, codes.data()), codes.data(), values + i);
    }
}

void quantise_blocks(DType dtype, float* values, std::int64_t count) {
    (dtype == DType::kBfloat8B ? round_blocks<6> : round_blocks<2>)(values, count);
}

}  // namespace
}  // namespace sweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sweep {

HWY_EXPORT(unpack_elements);
HWY_EXPORT(pack_elements);
HWY_EXPORT(unpack_tile);
HWY_EXPORT(pack_tile);
HWY_EXPORT(tilize);
HWY_EXPORT(untilize);
HWY_EXPORT(quantise_blocks);

std::uint16_t to_bfloat16(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    return std::isnan(value) ? 0xFFFF : static_cast<std::uint16_t>((bits + 0x7FFFU + (bits >> 16U & 1U)) >> 16U);
}

void unpack_elements(DType dtype, const std::byte* host, std::int64_t count, float* values) {
    HWY_DYNAMIC_DISPATCH(unpack_elements)(dtype, host, count, values);
}

void pack_elements(DType dtype, const float* values, std::int64_t count, std::byte* host) {
    HWY_DYNAMIC_DISPATCH(pack_elements)(dtype, values, count, host);
}

void unpack_tile(DType dtype, const std::byte* tile, float* faces) {
    HWY_DYNAMIC_DISPATCH(unpack_tile)(dtype, tile, faces);
}

void pack_tile(DType dtype, const float* faces, std::byte* tile) {
    HWY_DYNAMIC_DISPATCH(pack_tile)(dtype, faces, tile);
}

void tilize(DType dtype, const std::byte* host, std::int64_t pitch_bytes, std::byte* tile) {
    HWY_DYNAMIC_DISPATCH(tilize)(dtype, host, pitch_bytes, tile);
}

void untilize(DType dtype, const std::byte* tile, std::byte* host, std::int64_t pitch_bytes) {
    HWY_DYNAMIC_DISPATCH(untilize)(dtype, tile, host, pitch_bytes);
}

void quantise_blocks(DType dtype, float* values, std::int64_t count) {
    HWY_DYNAMIC_DISPATCH(quantise_blocks)(dtype, values, count);
}

}  // namespace sweep
#endif
