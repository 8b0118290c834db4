#include "kernels/formats/formats.h"

#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "kernels/formats/host_tensor.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/formats/formats.cpp"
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

// Two neighbouring vectors, which become bfloat16 in half the shuffles when taken together.
template <typename Element>
HWY_INLINE void store_pair(Word first, Word second, Element* to) {
#if HWY_TARGET != HWY_SCALAR
    if constexpr (std::is_same_v<Element, std::uint16_t>) {
        constexpr hn::Repartition<std::uint16_t, Words> kPair;
        hn::StoreU(hn::ConcatOdd(kPair, hn::BitCast(kPair, second), hn::BitCast(kPair, first)), kPair, to);
        return;
    }
#endif
    store(first, to);
    store(second, to + kLanes);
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
    const auto decode = [&](std::int64_t i) HWY_ATTR {
        const Word code = hn::PromoteTo(kWords, hn::LoadU(kBytes, codes + i));
        const auto steps = hn::ConvertTo(kFloats, hn::And(code, splat(0x7F)));
        Word magnitude = hn::BitCast(kWords, hn::Mul(steps, step));
        // The runtime adds exponents as integers, so past the largest float it gives NaNs as well as infinities.
        if (HWY_UNLIKELY(exponent == 0xFF)) {
            const Word raised = hn::Add(hn::BitCast(kWords, steps), splat((128 - Fraction) << 23));
            magnitude = hn::IfThenZeroElse(hn::Eq(magnitude, splat(0)), raised);
        }
        return hn::Or(magnitude, hn::ShiftLeft<24>(hn::And(code, splat(0x80))));
    };
    if constexpr (kLanes == kBlockElements) {
        store(decode(0), values);
    } else {
        for (std::int64_t i = 0; i < kBlockElements; i += 2 * kLanes) {
            store_pair(decode(i), decode(i + kLanes), values + i);
        }
    }
}

#if HWY_TARGET != HWY_SCALAR
// The largest magnitudes of `Count` blocks, each in kLanes / Count neighbouring lanes.
template <std::int64_t Count, typename Element>
HWY_INLINE Word largest_magnitudes(const Element* values) {
    if constexpr (Count == 1 && std::is_same_v<Element, std::uint16_t> && 2 * kLanes == kBlockElements) {
        // A block of bfloat16 is one vector, with two elements in each lane.
        const Word both = hn::LoadU(kWords, reinterpret_cast<const std::int32_t*>(values));
        return hn::Max(hn::And(both, splat(0x7FFF0000)), hn::And(hn::ShiftLeft<16>(both), splat(0x7FFF0000)));
    } else if constexpr (Count == 1) {
        Word largest = hn::And(load(values), splat(0x7FFFFFFF));
        for (std::int64_t i = kLanes; i < kBlockElements; i += kLanes) {
            largest = hn::Max(largest, hn::And(load(values + i), splat(0x7FFFFFFF)));
        }
        return largest;
    } else {
        const Word low = largest_magnitudes<Count / 2>(values);
        const Word high = largest_magnitudes<Count / 2>(values + Count / 2 * kBlockElements);
        return hn::Max(hn::ConcatEven(kWords, high, low), hn::ConcatOdd(kWords, high, low));
    }
}

// What pack_block does, for kLanes blocks and in float arithmetic. Returns false if an exponent is too extreme for
// that.
template <int Fraction, typename Element>
HWY_INLINE bool pack_ordinary_blocks(const Element* values, std::uint8_t* exponents, std::uint8_t* codes) {
    const Word shared = hn::ShiftRight<23>(largest_magnitudes<kLanes>(values));
    const auto is_zero = hn::Eq(shared, splat(0));
    if (!hn::AllTrue(kWords, hn::Or(is_zero, hn::And(hn::Gt(shared, splat(23)), hn::Lt(shared, splat(0xFF)))))) {
        return false;
    }
    hn::StoreU(hn::TruncateTo(kBytes, hn::BitCast(kBits, shared)), kBytes, exponents);
    // These powers of two make a block's largest significand an integer of 24 bits.
    std::array<float, kLanes> scales;
    store(hn::IfThenZeroElse(is_zero, hn::ShiftLeft<23>(hn::Sub(splat(2 * 127 + 23), shared))), scales.data());

    constexpr hn::Repartition<std::int16_t, Words> kShorts;
    constexpr hn::Rebind<std::uint8_t, decltype(kShorts)> kCodes;
    // Adding it rounds to nearest even, and leaves the signed number of steps in the low bits of the sum.
    const auto rounder = hn::Set(kFloats, 0x1.8p46F / (1 << Fraction));
    const auto steps_at = [&](std::int64_t i) HWY_ATTR {
        auto aligned = hn::Mul(hn::BitCast(kFloats, load(values + i)), hn::Set(kFloats, scales[i / kBlockElements]));
        if constexpr (std::is_same_v<Element, float>) {
            aligned = hn::Trunc(aligned);
        }
        return hn::BitCast(kShorts, hn::Add(aligned, rounder));
    };
#pragma GCC unroll 8
    for (std::int64_t i = 0; i < kLanes * kBlockElements; i += 2 * kLanes) {
        const auto steps = hn::ConcatEven(kShorts, steps_at(i + kLanes), steps_at(i));
        const auto magnitude = hn::Min(hn::Abs(steps), hn::Set(kShorts, (2 << Fraction) - 1));
        const auto sign = hn::And(hn::ShiftRight<8>(steps), hn::Set(kShorts, 0x80));
        hn::StoreU(hn::DemoteTo(kCodes, hn::Or(magnitude, sign)), kCodes, codes + i);
    }
    return true;
}
#endif

template <int Fraction, typename Element>
void pack_blocks(const Element* faces, std::uint8_t* exponents, std::uint8_t* codes) {
    for (std::int64_t first = 0; first < kTileBlocks; first += kLanes) {
#if HWY_TARGET != HWY_SCALAR
        const std::int64_t offset = first * kBlockElements;
        if (pack_ordinary_blocks<Fraction>(faces + offset, exponents + first, codes + offset)) {
            continue;
        }
#endif
        for (std::int64_t block = first; block < first + kLanes; ++block) {
            exponents[block] = pack_block<Fraction>(faces + block * kBlockElements, codes + block * kBlockElements);
        }
    }
}

template <int Fraction, typename Element>
void unpack_blocks(const std::uint8_t* exponents, const std::uint8_t* codes, Element* faces) {
#pragma GCC unroll 4
    for (std::int64_t block = 0; block < kTileBlocks; ++block) {
        unpack_block<Fraction>(exponents[block], codes + block * kBlockElements, faces + block * kBlockElements);
    }
}

template <typename Element>
void pack_block_tile(DType dtype, const Element* faces, std::byte* tile) {
    auto* exponents = reinterpret_cast<std::uint8_t*>(tile);
    std::uint8_t* stored = exponents + kTileBlocks;
    if (dtype == DType::kBfloat8B) {
        pack_blocks<6>(faces, exponents, stored);
        return;
    }
    std::array<std::uint8_t, kTileElements> codes;
    pack_blocks<2>(faces, exponents, codes.data());
    const auto nibble = [&](std::int64_t i) { return (codes[i] >> 4 & 8) | (codes[i] & 7); };
    for (std::int64_t i = 0; i < kTileElements; i += 2) {
        stored[i / 2] = static_cast<std::uint8_t>(nibble(i) | nibble(i + 1) << 4);
    }
}

template <typename Element>
void unpack_block_tile(DType dtype, const std::byte* tile, Element* faces) {
    const auto* exponents = reinterpret_cast<const std::uint8_t*>(tile);
    const std::uint8_t* stored = exponents + kTileBlocks;
    if (dtype == DType::kBfloat8B) {
        unpack_blocks<6>(exponents, stored, faces);
        return;
    }
    std::array<std::uint8_t, kTileElements> codes;
    for (std::int64_t i = 0; i < kTileElements; ++i) {
        const int nibble = stored[i / 2] >> (i % 2 * 4);
        codes[i] = static_cast<std::uint8_t>((nibble & 8) << 4 | (nibble & 7));
    }
    unpack_blocks<2>(exponents, codes.data(), faces);
}

// A row at a time, since the rows of a wide tensor evict each other from the cache. Hardware does not follow 32 streams
// at once, so each row asks for its part of a later tile.
constexpr std::int64_t kPrefetchBytes = 256;

// GCC's memcpy of a fixed size moves only 16 bytes at a time.
template <typename Element>
HWY_INLINE void copy_face_row(const void* from, void* to) {
    constexpr hn::CappedTag<Element, kFaceSide> kRow;
#pragma GCC unroll 16
    for (std::size_t i = 0; i < kFaceSide; i += hn::MaxLanes(kRow)) {
        hn::StoreU(hn::LoadU(kRow, static_cast<const Element*>(from) + i), kRow, static_cast<Element*>(to) + i);
    }
}

template <typename Element>
void rows_to_faces(const std::byte* host, std::int64_t pitch_bytes, void* faces) {
    constexpr std::int64_t kHalfBytes = kFaceSide * sizeof(Element);
#pragma GCC unroll 32
    for (std::int64_t row = 0; row < kTileSide; ++row, host += pitch_bytes) {
        __builtin_prefetch(host + kPrefetchBytes, 0, 2);
        copy_face_row<Element>(host, static_cast<Element*>(faces) + face_index(row, 0));
        copy_face_row<Element>(host + kHalfBytes, static_cast<Element*>(faces) + face_index(row, kFaceSide));
    }
}

template <typename Element>
void faces_to_rows(const void* faces, std::byte* host, std::int64_t pitch_bytes) {
    constexpr std::int64_t kHalfBytes = kFaceSide * sizeof(Element);
#pragma GCC unroll 32
    for (std::int64_t row = 0; row < kTileSide; ++row, host += pitch_bytes) {
        __builtin_prefetch(host + kPrefetchBytes, 0, 2);
        copy_face_row<Element>(static_cast<const Element*>(faces) + face_index(row, 0), host);
        copy_face_row<Element>(static_cast<const Element*>(faces) + face_index(row, kFaceSide), host + kHalfBytes);
    }
}

void unpack_elements(DType dtype, const std::byte* host, std::int64_t count, float* values) {
    if (element_bytes(dtype) == sizeof(float)) {
        std::memcpy(values, host, count * sizeof(float));
        return;
    }
    if (is_unsigned(dtype)) {
        const HostTensor narrow{host, dtype, count};
        for (std::int64_t i = 0; i < count; ++i) {
            values[i] = std::bit_cast<float>(static_cast<std::uint32_t>(narrow[i]));
        }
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
    if (is_unsigned(dtype)) {
        for (std::int64_t i = 0; i < count; ++i) {
            std::memcpy(host + i * element_bytes(dtype), values + i, element_bytes(dtype));
        }
        return;
    }
    auto* halves = reinterpret_cast<std::uint16_t*>(host);
    std::int64_t i = 0;
    const auto rounded = [](const float* from) HWY_ATTR {
        const auto is_nan = hn::RebindMask(kWords, hn::IsNaN(hn::LoadU(kFloats, from)));
        return hn::Or(hn::VecFromMask(kWords, is_nan), add_rounding<16>(load(from)));
    };
#pragma GCC unroll 4
    for (; i + 2 * kLanes <= count; i += 2 * kLanes) {
        store_pair(rounded(values + i), rounded(values + i + kLanes), halves + i);
    }
    for (; i < count; ++i) {
        halves[i] = to_bfloat16(values[i]);
    }
}

void unpack_tile(DType dtype, const std::byte* tile, float* faces) {
    is_block_float(dtype) ? unpack_block_tile(dtype, tile, faces)
                          : sweep::unpack_elements(dtype, tile, kTileElements, faces);
}

void pack_tile(DType dtype, const float* faces, std::byte* tile) {
    is_block_float(dtype) ? pack_block_tile(dtype, faces, tile)
                          : sweep::pack_elements(dtype, faces, kTileElements, tile);
}

void tilize(DType dtype, const std::byte* host, std::int64_t pitch_bytes, std::byte* tile) {
    if (is_block_float(dtype)) {
        alignas(64) std::array<std::uint16_t, kTileElements> faces;
        rows_to_faces<std::uint16_t>(host, pitch_bytes, faces.data());
        pack_block_tile(dtype, faces.data(), tile);
    } else if (element_bytes(dtype) == 1) {
        rows_to_faces<std::uint8_t>(host, pitch_bytes, tile);
    } else {
        (element_bytes(dtype) == 2 ? rows_to_faces<std::uint16_t> : rows_to_faces<std::uint32_t>)(host, pitch_bytes,
                                                                                                  tile);
    }
}

void untilize(DType dtype, const std::byte* tile, std::byte* host, std::int64_t pitch_bytes) {
    if (is_block_float(dtype)) {
        alignas(64) std::array<std::uint16_t, kTileElements> faces;
        unpack_block_tile(dtype, tile, faces.data());
        faces_to_rows<std::uint16_t>(faces.data(), host, pitch_bytes);
    } else if (element_bytes(dtype) == 1) {
        faces_to_rows<std::uint8_t>(tile, host, pitch_bytes);
    } else {
        (element_bytes(dtype) == 2 ? faces_to_rows<std::uint16_t> : faces_to_rows<std::uint32_t>)(tile, host,
                                                                                                  pitch_bytes);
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

double round_to(DType dtype, double value) {
    const auto single = static_cast<float>(value);
    return dtype == DType::kFloat32 ? single : from_bfloat16(to_bfloat16(single));
}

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
