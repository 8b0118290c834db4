#include "kernels/inputs/stimulus.h"

#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "kernels/formats/formats.h"
#include "kernels/inputs/draw.h"
#include "kernels/inputs/magnitudes.h"
#include "kernels/inputs/slices.h"

namespace sweep {
namespace {

using Kind = Stimulus::Kind;
using Float = std::numeric_limits<float>;

constexpr Interval kUniformRange{-100, 100};
// Separate streams for the choices of a block and of an element's special value.
constexpr std::uint64_t kBlockSalt = 0x9E3779B97F4A7C15U;
constexpr std::uint64_t kSpecialSalt = 0xD1B54A32D192ED03U;

std::uint64_t key_of(const InputSpec& spec) {
    return XXH3_64bits_withSeed(spec.op->name.data(), spec.op->name.size(), spec.seed);
}

// The bits of a float that the host form keeps.
std::uint32_t kept_bits(DType dtype) {
    return dtype == DType::kFloat32 ? ~0U : 0xFFFF0000U;
}

// The first value of the host form at or above `bound`.
float round_up_to(DType dtype, double bound) {
    const auto nearest = static_cast<float>(std::clamp<double>(bound, Float::lowest(), Float::max()));
    const auto bits = std::bit_cast<std::uint32_t>(nearest) & kept_bits(dtype);
    const std::uint32_t step = ~kept_bits(dtype) + 1;
    const auto value = std::bit_cast<float>(bits);
    const auto next = std::bit_cast<float>(value < 0 ? bits - step : bits + step);
    return value >= bound || std::isinf(next) ? value : next;
}

// Its ends are values of the dtype, so that rounding cannot leave it.
Window window_of(const InputSpec& spec) {
    const Interval range =
        spec.stimulus.range.value_or(spec.stimulus.kind == Kind::kUniform ? kUniformRange : spec.op->inputs);
    const float low = round_up_to(spec.dtype, range.low) + 0.0F;
    return {low, std::max(low, 0.0F - round_up_to(spec.dtype, -range.high))};
}

// Floats in and around an op's inputs.
class FloatSource {
public:
    explicit FloatSource(const InputSpec& spec) : spec_(spec), key_(key_of(spec)), whole_(window_of(spec)) {
        for (const double knee : spec.op->knees != nullptr ? spec.op->knees(spec.scalars) : std::vector<double>{}) {
            if (knee >= whole_.low && knee <= whole_.high) {
                knees_.push_back(static_cast<float>(knee) + 0.0F);
            }
        }
        if (spec.stimulus.kind == Kind::kRecorded) {
            knees_.insert(knees_.end(), {whole_.low, whole_.high});
        }
    }

    // At most a tile.
    void fill(std::int64_t first, std::int64_t count, float* values) const {
        std::array<Window, kTileElements / kBlockElements> windows;
        std::array<Choice, windows.size()> choices;
        const std::int64_t blocks = count / kBlockElements;
        for (std::int64_t block = 0; block < blocks; ++block) {
            choices[block] = choose(first / kBlockElements + block);
            windows[block] = choices[block].window;
        }
        draw_blocks(key_, first, std::span(windows).first(blocks), values);
        for (std::int64_t block = 0; block < blocks; ++block) {
            if (choices[block].exact_lane < kBlockElements) {
                values[block * kBlockElements + choices[block].exact_lane] = choices[block].centre;
            }
        }
        if (is_block_float(spec_.dtype)) {
            quantise_inputs(spec_, values, count);
        } else if (spec_.op->non_finite_inputs || spec_.stimulus.mixes_special_values()) {
            mix_special_values(first, count, values);
        }
    }

private:
    struct Choice {
        Window window;
        float centre;
        // The element that gets the centre itself, if this is below 16.
        std::uint32_t exact_lane;
    };

    // Three blocks in eight span the whole range, three lie around a knee, and two around zero. A block has one scale,
    // since a block float would lose small values beside large ones.
    Choice choose(std::int64_t block) const {
        const std::uint32_t bits = random_bits(key_ ^ kBlockSalt, block);
        const std::uint32_t eighth = bits & 7U;
        if (eighth < 3 || spec_.stimulus.kind == Kind::kUniform) {
            return {whole_, 0, kBlockElements};
        }
        const bool at_knee = eighth > 4 && !knees_.empty();
        const float centre =
            at_knee ? knees_[(bits >> 16U) % knees_.size()] : std::clamp(0.0F, whole_.low, whole_.high);
        const float widest = at_knee ? std::max(1.0F, std::abs(centre)) : whole_.high / 2 - whole_.low / 2;
        const float radius = widest / static_cast<float>(1U << (bits >> 3U & 0xFFU) % (at_knee ? 6 : 12));
        const Window window{std::max(whole_.low, centre - radius), std::min(whole_.high, centre + radius)};
        return {window, centre, bits >> 11U & 31U};
    }

    float special_value(std::uint32_t bits) const {
        const std::uint32_t sign = bits & 0x80000000U;
        const auto with_sign = [&](std::uint32_t magnitude) {
            return std::bit_cast<float>(sign | (magnitude & kept_bits(spec_.dtype)));
        };
        switch (spec_.stimulus.kind) {
            case Kind::kNan:
                return Float::quiet_NaN();
            case Kind::kInfinities:
                return with_sign(0x7F800000U);
            case Kind::kNegativeZero:
                return -0.0F;
            case Kind::kSubnormals:
                return with_sign((bits >> 4U & 0x7FFFFFU) | 0x10000U);
            case Kind::kExtremes:
                return with_sign((bits & 16U) != 0 ? 0x7F7FFFFFU : 0x00800000U);
            default:
                return std::array{Float::infinity(), -Float::infinity(), Float::quiet_NaN()}[(bits >> 4U) % 3];
        }
    }

    void mix_special_values(std::int64_t first, std::int64_t count, float* values) const {
        // tt-metal leaves one element in four finite.
        const std::uint32_t special_quarters = spec_.stimulus.kind == Kind::kUniform ? 3 : 1;
        for (std::int64_t i = 0; i < count; ++i) {
            if (const std::uint32_t bits = random_bits(key_ ^ kSpecialSalt, first + i); bits % 4 < special_quarters) {
                values[i] = special_value(bits);
            }
        }
    }

    const InputSpec& spec_;
    std::uint64_t key_;
    Window whole_;
    std::vector<float> knees_;
};

void generate_integers(const InputSpec& spec, std::int64_t first, std::int64_t count, std::byte* destination) {
    const std::int64_t least = least_integer(spec.dtype);
    const std::int64_t greatest = greatest_integer(spec.dtype);
    const auto limits =
        std::to_array<std::int64_t>({least, least + 1, greatest, greatest - 1, (1 << 24) + 1, -(1 << 24) - 1, -1, 0});
    const std::int64_t size = element_bytes(spec.dtype);
    const Kind kind = spec.stimulus.kind;
    const Interval range = spec.stimulus.range.value_or(kind == Kind::kUniform ? kUniformRange : spec.op->domain);
    const auto bound = [=](double value) {
        return static_cast<std::int64_t>(std::clamp<double>(value, least, greatest));
    };
    const std::int64_t low = bound(std::ceil(range.low));
    const std::int64_t high = std::max(low, bound(std::floor(range.high)));
    const std::uint64_t key = key_of(spec);
    for (std::int64_t i = first; i < first + count; ++i) {
        const std::uint64_t bits = random_bits(key, i);
        std::int64_t value = low + static_cast<std::int64_t>(bits * static_cast<std::uint64_t>(high - low + 1) >> 32U);
        // Half of the blocks hold smaller magnitudes, which a uniform draw would never reach.
        const std::uint32_t shift = random_bits(key ^ kBlockSalt, i / kBlockElements) % 60;
        if (kind != Kind::kUniform && shift < 30) {
            value = std::clamp(value >> (shift * size / 4 + 1), low, high);
        }
        if (kind == Kind::kExtremes && bits % 4 == 0) {
            value = limits[bits / 4 % limits.size()];
        }
        if (kind == Kind::kMagnitudes) {
            // A narrow dtype has few enough values to take each.
            value = size < 4 ? i : integer_magnitude(key, i);
        }
        const auto word = static_cast<std::uint32_t>(kind == Kind::kExhaustive ? i % 65536 * 65537 : value);
        std::memcpy(destination + (i - first) * size, &word, size);
    }
}

// A block float has no room for NaN and infinities.
void pack_any_values(const InputSpec& spec, float* values, std::int64_t count, std::byte* destination) {
    if (is_block_float(spec.dtype)) {
        std::replace_if(
            values, values + count, [](float value) { return !std::isfinite(value); }, 0.0F);
        quantise_inputs(spec, values, count);
    }
    pack_elements(spec.dtype, values, count, destination);
}

void fill_exhaustive(const InputSpec& spec, std::int64_t first, std::int64_t count, std::byte* destination) {
    std::array<std::uint16_t, kTileElements> halves;
    std::array<float, kTileElements> values;
    for (std::int64_t i = 0; i < count; ++i) {
        halves[i] = static_cast<std::uint16_t>(first + i);
    }
    if (spec.dtype == DType::kBfloat16) {
        std::memcpy(destination, halves.data(), count * sizeof halves[0]);  // Every NaN keeps its bits.
        return;
    }
    unpack_elements(DType::kBfloat16, reinterpret_cast<std::byte*>(halves.data()), count, values.data());
    pack_any_values(spec, values.data(), count, destination);
}

template <typename ValueAt>
void fill_by_index(const InputSpec& spec, std::int64_t first, std::int64_t count, std::byte* destination,
                   const ValueAt& value_at) {
    std::vector<float> values(count);
    for (std::int64_t i = 0; i < count; ++i) {
        values[i] = value_at(first + i);
    }
    pack_any_values(spec, values.data(), count, destination);
}

}  // namespace

void generate_input(const InputSpec& spec, std::int64_t first, std::int64_t count, std::byte* destination) {
    if (is_integer(spec.dtype)) {
        generate_integers(spec, first, count, destination);
        return;
    }
    if (spec.stimulus.kind == Kind::kMagnitudes) {
        const FloatMagnitudes magnitudes(spec, key_of(spec));
        fill_by_index(spec, first, count, destination, [&](std::int64_t index) { return magnitudes.at(index); });
        return;
    }
    if (spec.stimulus.kind == Kind::kSlice) {
        fill_by_index(spec, first, count, destination, [&](std::int64_t index) { return slice_value(spec, index); });
        return;
    }
    const FloatSource source(spec);
    std::array<float, kTileElements> values;
    for (std::int64_t done = 0; done < count; done += kTileElements) {
        const std::int64_t part = std::min(kTileElements, count - done);
        std::byte* place = destination + done * element_bytes(spec.dtype);
        if (spec.stimulus.kind == Kind::kExhaustive) {
            fill_exhaustive(spec, first + done, part, place);
        } else {
            source.fill(first + done, part, values.data());
            pack_elements(spec.dtype, values.data(), part, place);
        }
    }
}

void quantise_inputs(const InputSpec& spec, float* values, std::int64_t count) {
    quantise_blocks(spec.dtype, values, count);
    const Window whole = window_of(spec);
    if (spec.stimulus.covers_dtype()) {
        return;
    }
    for (float* block = values; block < values + count; block += kBlockElements) {
        int outside = 0;
        for (std::int64_t i = 0; i < kBlockElements; ++i) {
            outside += static_cast<int>(block[i] < whole.low) + static_cast<int>(block[i] > whole.high);
        }
        if (outside == 0) {
            continue;
        }
        // Rounding moved a value out by less than a step, so one step brings it back.
        const std::span<float> elements(block, kBlockElements);
        const float largest = std::abs(std::ranges::max(elements, {}, [](float value) { return std::abs(value); }));
        const float step = largest == 0 ? 0 : std::ldexp(1.0F, std::ilogb(largest) - fraction_bits(spec.dtype));
        for (float& value : elements) {
            value +=
                step * static_cast<float>(static_cast<int>(value < whole.low) - static_cast<int>(value > whole.high));
        }
        quantise_blocks(spec.dtype, block, kBlockElements);
    }
}

}  // namespace sweep
