// Ops that round.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/ops/rounding.cpp"
#include <hwy/foreach_target.h>

#include "kernels/ops/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sweep::HWY_NAMESPACE {
namespace {

// Highway's portable Round takes the float just below 0.5 to 1.
template <typename Tag>
HWY_INLINE hn::Vec<Tag> nearest_even(Tag tag, hn::Vec<Tag> x) {
    const auto all_integers = hn::Set(tag, hwy::MantissaEnd<hn::TFromD<Tag>>());
    const auto size = hn::Abs(x);
    return hn::IfThenElse(size < all_integers, hn::CopySign(size + all_integers - all_integers, x), x);
}

// In float32 the scaled input would be rounded twice, and could cross a tie.
void round_kernel(const KernelArgs<float>& args) {
    const hn::CappedTag<double, kBlockElements> wide;
    const hn::Rebind<float, decltype(wide)> narrow;
    const int decimals = static_cast<int>(args.scalars[0]);
    auto up = hn::Set(wide, 1);
    auto down = up;
    for (int i = 0; i < std::abs(decimals); ++i) {
        (decimals > 0 ? up : down) *= hn::Set(wide, 10);
    }
    for (std::size_t i = 0; i < args.count; i += hn::Lanes(wide)) {
        const auto x = hn::LoadU(narrow, args.input + i);
        const auto rounded = nearest_even(wide, hn::PromoteTo(wide, x) * up / down) * down / up;
        // Highway's portable DemoteTo turns infinities into the largest float.
        hn::StoreU(hn::IfThenElse(hn::IsFinite(x), hn::DemoteTo(narrow, rounded), x), narrow, args.output + i);
    }
}

double round_reference(double x, const Scalars& s) {
    constexpr std::array kPowersOfTen{1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7};
    const double scale = kPowersOfTen.at(static_cast<std::size_t>(std::abs(s[0])));
    const double rounded = s[0] < 0 ? std::nearbyint(x / scale) * scale : std::nearbyint(x * scale) / scale;
    return std::abs(x) < 0x1p53 ? rounded : x;
}

// Beyond this, few bfloat16 and block-float values have a fraction.
constexpr Interval kWithFractions{-16, 16};

void add_records(Family& ops) {
    ops.push_back({
        .name = "ceil",
        .aliases = {"aten.ceil"},
        .inputs = kWithFractions,
        .knees = knees_at<-1, 0, 1>,
        .tolerance_reason = kRepresentableReason,
        .reference = [](double x, const Scalars&) { return std::ceil(x); },
        .kernel = lanewise<[](Floats x) HWY_ATTR { return hn::Ceil(x); }>,
    });
    ops.push_back({
        .name = "floor",
        .aliases = {"aten.floor"},
        .inputs = kWithFractions,
        .knees = knees_at<-1, 0, 1>,
        .tolerance_reason = kRepresentableReason,
        .reference = [](double x, const Scalars&) { return std::floor(x); },
        .kernel = lanewise<[](Floats x) HWY_ATTR { return hn::Floor(x); }>,
    });
    ops.push_back({
        .name = "frac",
        .aliases = {"aten.frac"},
        .implementation = Implementation::kComposite,
        .cost = 15,
        .inputs = kWithFractions,
        .knees = knees_at<-1, 0, 1>,
        .tolerance_reason = kRepresentableReason,
        .reference = [](double x, const Scalars&) { return x - std::trunc(x); },
        .kernel = lanewise<[](Floats x) HWY_ATTR { return x - hn::Trunc(x); }>,
    });
    ops.push_back({
        .name = "round",
        .aliases = {"aten.round", "aten.round.decimals", "aten.special_round"},
        .scalars = {{.name = "decimals", .integer = true, .allowed = {-6, 7}}},
        .other_scalars = {{1}, {-1}},
        .inputs = kWithFractions,
        .knees =
            [](const Scalars& s) {
                const double unit = std::pow(10.0, -s[0]);
                return std::vector{-0.5 * unit, 0.5 * unit, 1.5 * unit};
            },
        .tolerance_reason = "Exact: the result is the decimal number, or a value of the format next to it.",
        .reference = round_reference,
        .kernel = round_kernel,
    });
    ops.push_back({
        .name = "trunc",
        .aliases = {"aten.trunc", "aten.fix"},
        .implementation = Implementation::kComposite,
        .cost = 14,
        .inputs = kWithFractions,
        .knees = knees_at<-1, 1>,
        .tolerance_reason = kRepresentableReason,
        .reference = [](double x, const Scalars&) { return std::trunc(x); },
        .kernel = lanewise<[](Floats x) HWY_ATTR { return hn::Trunc(x); }>,
    });
}

}  // namespace
}  // namespace sweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sweep {

HWY_EXPORT(add_records);

void add_rounding(Family& ops) {
    HWY_DYNAMIC_DISPATCH(add_records)(ops);
}

}  // namespace sweep
#endif
