#include "kernels/judge/screen.h"

#include <array>
#include <numeric>

#include "kernels/formats/formats.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/judge/screen.cpp"
#include <hwy/foreach_target.h>  // Before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace sweep::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::CappedTag<float, kBlockElements>;
constexpr Floats kFloats;
constexpr hn::RebindToUnsigned<Floats> kBits;
constexpr hn::Rebind<std::uint16_t, Floats> kHalves;
constexpr hn::Rebind<std::uint8_t, Floats> kBytes;
constexpr std::int64_t kLanes = hn::MaxLanes(kFloats);

// Between these exponent fields, squares and their sums stay within float32.
constexpr float kLeastScale = 70;
constexpr float kGreatestScale = 180;

HWY_INLINE hn::Vec<Floats> splat(double value) {
    return hn::Set(kFloats, static_cast<float>(value));
}

template <DType Format>
HWY_INLINE hn::Vec<Floats> load(const std::byte* host, std::int64_t index) {
    if constexpr (Format == DType::kFloat32) {
        return hn::LoadU(kFloats, reinterpret_cast<const float*>(host) + index);
    } else {
        const auto halves = hn::LoadU(kHalves, reinterpret_cast<const std::uint16_t*>(host) + index);
        return hn::BitCast(kFloats, hn::ShiftLeft<16>(hn::PromoteTo(kBits, halves)));
    }
}

// A running figure for each of 16 lanes, however many the machine has.
struct LaneFigures {
    std::array<float, kBlockElements> lanes;

    double sum() const { return std::accumulate(lanes.begin(), lanes.end(), 0.0); }
    float max() const { return std::ranges::max(lanes); }
};

// `Format` is bfloat8_b for both block floats.
template <DType Format>
std::optional<Screened> screen_as(const Expected& expected, const HostTensor& got, const Tolerance& tolerance,
                                  Origins origins, std::int64_t first, std::int64_t count) {
    // Float arithmetic must never clear an element that the exact test would not.
    constexpr double kMargin = 1 - 0x1p-20;
    const double units_in_scale = 1 << fraction_bits(got.dtype);
    const auto per_scale = splat(allowed_units(Format, tolerance) / units_in_scale * kMargin);
    const auto absolute = splat(tolerance.absolute * kMargin);
    const auto relative = splat(tolerance.relative * kMargin);
    const auto margin_per_scale = splat(kAccuracyUlps / units_in_scale);
    const auto smallest_normal = splat(kSmallestNormal);
    const auto want_origin = splat(origins.want);
    const auto error_origin = splat(origins.got - origins.want);

    // The sums are of the reference and the error, which keeps the precision that 1 - PCC needs.
    enum Figure {
        kWant,
        kError,
        kWantSquared,
        kErrorSquared,
        kProduct,
        kMaxError,
        kMaxScaled,
        kMaxScale,
        kLost,
        kFigures
    };
    std::array<LaneFigures, kFigures> figures;
    for (std::int64_t lane = 0; lane < kBlockElements; lane += kLanes) {
        auto sum_want = splat(0);
        auto sum_error = sum_want;
        auto sum_want_squared = sum_want;
        auto sum_error_squared = sum_want;
        auto sum_product = sum_want;
        auto max_error = sum_want;
        auto max_scaled = sum_want;
        auto lost = sum_want;
        auto max_scale = hn::Zero(kBits);
        auto cleared = hn::Eq(sum_want, sum_want);
        for (std::int64_t i = first + lane; i < first + count; i += kBlockElements) {
            const auto value = load<Format>(got.data, i);
            const auto want = load<DType::kFloat32>(expected.want.data, i);
            const auto scale = hn::ShiftLeft<23>(hn::PromoteTo(kBits, hn::LoadU(kBytes, expected.scales + i)));
            const auto error = hn::Sub(value, want);
            const auto size = hn::Abs(error);
            const auto allowed = hn::Add(hn::Add(hn::Mul(hn::BitCast(kFloats, scale), per_scale), absolute),
                                         hn::Mul(hn::Abs(want), relative));
            auto right = hn::Le(size, allowed);
            if constexpr (Format == DType::kBfloat16) {
                const auto apart = hn::Sub(hn::BitCast(kBits, value), hn::BitCast(kBits, want));
                const auto neighbour = hn::Lt(hn::Add(apart, hn::Set(kBits, 0xFFFF)), hn::Set(kBits, 0x1FFFF));
                right = hn::Or(right, hn::RebindMask(kFloats, neighbour));
            }
            cleared = hn::And(cleared, right);

            const auto inverse = hn::Sub(hn::Set(kBits, 254U << 23U), hn::Max(scale, hn::Set(kBits, 1U << 23U)));
            max_error = hn::Max(max_error, size);
            // As Expected::measure_of. An ordinary stretch is far from overflowing.
            const auto input = hn::Abs(load<Format>(expected.input.data, i));
            const auto margin = hn::Mul(hn::BitCast(kFloats, scale), margin_per_scale);
            const auto counts = hn::And(hn::And(hn::Ge(input, smallest_normal), hn::Le(input, splat(kLargestFloat))),
                                        hn::Ge(hn::Sub(hn::Abs(want), margin), smallest_normal));
            const auto is_zero = hn::Eq(value, splat(0));
            lost = hn::Add(lost, hn::IfThenElseZero(hn::And(counts, is_zero), splat(1)));
            max_scaled = hn::Max(max_scaled, hn::IfThenElseZero(hn::AndNot(is_zero, counts),
                                                                hn::Mul(size, hn::BitCast(kFloats, inverse))));
            max_scale = hn::Max(max_scale, scale);
            const auto want_offset = hn::Sub(want, want_origin);
            const auto error_offset = hn::Sub(error, error_origin);
            sum_want = hn::Add(sum_want, want_offset);
            sum_error = hn::Add(sum_error, error_offset);
            sum_want_squared = hn::Add(sum_want_squared, hn::Mul(want_offset, want_offset));
            sum_error_squared = hn::Add(sum_error_squared, hn::Mul(error_offset, error_offset));
            sum_product = hn::Add(sum_product, hn::Mul(want_offset, error_offset));
        }
        if (!hn::AllTrue(kFloats, cleared)) {
            return std::nullopt;
        }
        const auto keep = [&](Figure figure, hn::Vec<Floats> lanes)
                              HWY_ATTR { hn::StoreU(lanes, kFloats, &figures[figure].lanes[lane]); };
        keep(kWant, sum_want);
        keep(kError, sum_error);
        keep(kWantSquared, sum_want_squared);
        keep(kErrorSquared, sum_error_squared);
        keep(kProduct, sum_product);
        keep(kMaxError, max_error);
        keep(kMaxScaled, max_scaled);
        keep(kLost, lost);
        keep(kMaxScale,
             hn::ConvertTo(kFloats, hn::BitCast(hn::RebindToSigned<Floats>(), hn::ShiftRight<23>(max_scale))));
    }

    const double want = figures[kWant].sum();
    const double want_squared = figures[kWantSquared].sum();
    const double product = figures[kProduct].sum();
    const Screened screened{.moments = {.count = static_cast<double>(count),
                                        .got = want + figures[kError].sum(),
                                        .want = want,
                                        .got_squared = want_squared + 2 * product + figures[kErrorSquared].sum(),
                                        .want_squared = want_squared,
                                        .product = want_squared + product},
                            .max_abs_error = figures[kMaxError].max(),
                            .max_ulp_error = figures[kMaxScaled].max() * units_in_scale,
                            .lost = static_cast<std::int64_t>(figures[kLost].sum())};
    const float scale = figures[kMaxScale].max();
    const bool ordinary = (scale == 0 || (scale >= kLeastScale && scale <= kGreatestScale)) &&
                          std::isfinite(screened.moments.got_squared + screened.max_ulp_error);
    return ordinary ? std::optional(screened) : std::nullopt;
}

std::optional<Screened> screen(const Expected& expected, const HostTensor& got, const Tolerance& tolerance,
                               Origins origins, std::int64_t first, std::int64_t count) {
    if (is_block_float(got.dtype)) {
        return screen_as<DType::kBfloat8B>(expected, got, tolerance, origins, first, count);
    }
    const auto pass = got.dtype == DType::kFloat32 ? screen_as<DType::kFloat32> : screen_as<DType::kBfloat16>;
    return pass(expected, got, tolerance, origins, first, count);
}

HWY_INLINE void take_block_exponents(bool shared, const float* values, std::uint8_t* exponents) {
    const auto exponent = [&](std::int64_t i) HWY_ATTR {
        return hn::ShiftRight<23>(hn::BitCast(kBits, hn::Abs(hn::LoadU(kFloats, values + i))));
    };
    auto largest = hn::Zero(kBits);
    if (shared) {
        for (std::int64_t i = 0; i < kBlockElements; i += kLanes) {
            largest = hn::Max(largest, exponent(i));
        }
        largest = hn::MaxOfLanes(kBits, largest);
    }
    for (std::int64_t i = 0; i < kBlockElements; i += kLanes) {
        const auto kept = shared ? largest : hn::Min(exponent(i), hn::Set(kBits, Expected::kUnjudged - 1));
        hn::StoreU(hn::TruncateTo(kBytes, kept), kBytes, exponents + i);
    }
}

void take_exponents(DType dtype, const float* values, std::int64_t count, std::uint8_t* exponents) {
    const std::int64_t whole = count - count % kBlockElements;
    for (std::int64_t i = 0; i < whole; i += kBlockElements) {
        take_block_exponents(is_block_float(dtype), values + i, exponents + i);
    }
    if (whole < count) {
        std::array<float, kBlockElements> padded{};
        std::array<std::uint8_t, kBlockElements> last;
        std::copy(values + whole, values + count, padded.begin());
        take_block_exponents(is_block_float(dtype), padded.data(), last.data());
        std::copy_n(last.begin(), count - whole, exponents + whole);
    }
}

}  // namespace
}  // namespace sweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sweep {

HWY_EXPORT(screen);
HWY_EXPORT(take_exponents);

std::optional<Screened> screen(const Expected& expected, const HostTensor& got, const Tolerance& tolerance,
                               Origins origins, std::int64_t first, std::int64_t count) {
    return HWY_DYNAMIC_DISPATCH(screen)(expected, got, tolerance, origins, first, count);
}

void take_exponents(DType dtype, const float* values, std::int64_t count, std::uint8_t* exponents) {
    HWY_DYNAMIC_DISPATCH(take_exponents)(dtype, values, count, exponents);
}

}  // namespace sweep
#endif
