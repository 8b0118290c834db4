// Ops that answer a question about each element.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/ops/predicates.cpp"
#include <hwy/foreach_target.h>

#include "kernels/ops/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace sweep::HWY_NAMESPACE {
namespace {

constexpr std::string_view kAnswerReason = "Exact: the result is 0 or 1.";

// For an op that tells kinds of number apart.
template <auto kHolds, auto kMask>
UnaryOp classification(std::string_view name, std::string_view alias) {
    return {
        .name = name,
        .aliases = {alias},
        .non_finite_inputs = true,
        .tolerance_reason = kAnswerReason,
        .reference = [](double x, const Scalars&) { return kHolds(x) ? 1.0 : 0.0; },
        .kernel = lanewise<[](Floats x) HWY_ATTR { return one_where(kMask(x)); }>,
    };
}

// For an op that compares with zero, given its answer for each kind of input.
template <bool kNegative, bool kZero, bool kPositiveOrMore, bool kNan>
struct Answers {
    static HWY_INLINE Floats floats(Floats x) {
        const Floats rest = hn::IfThenElse(x == splat(0), splat(kZero), splat(kNan));
        return hn::IfThenElse(x < splat(0), splat(kNegative),
                              hn::IfThenElse(x > splat(0), splat(kPositiveOrMore), rest));
    }

    // Conversion keeps an integer's sign, and whether it is zero.
    static HWY_INLINE Ints ints(Ints x) { return hn::ConvertTo(IntTag{}, floats(hn::ConvertTo(FloatTag{}, x))); }
};

template <auto kHolds, typename KernelAnswers>
UnaryOp comparison(std::string_view name, const std::vector<std::string_view>& aliases = {}) {
    return {
        .name = name,
        .aliases = aliases,
        .dtypes = floats_and_int32(),
        .knees = knees_at<0>,
        .tolerance_reason = kAnswerReason,
        .reference = [](double x, const Scalars&) { return kHolds(x) ? 1.0 : 0.0; },
        .kernel = lanewise<KernelAnswers::floats>,
        .int_kernel = int_lanewise<KernelAnswers::ints>,
    };
}

void add_records(Family& ops) {
    ops.push_back(
        classification<[](double x) { return std::isfinite(x); },
                       [](Floats x) HWY_ATTR { return hn::Abs(x) < splat(kInfinity); }>("isfinite", "aten.isfinite"));
    ops.push_back(
        classification<[](double x) { return std::isinf(x); },
                       [](Floats x) HWY_ATTR { return hn::Abs(x) == splat(kInfinity); }>("isinf", "aten.isinf"));
    ops.push_back(
        classification<[](double x) { return std::isnan(x); }, [](Floats x) HWY_ATTR { return hn::IsNaN(x); }>(
            "isnan", "aten.isnan"));
    ops.push_back(
        classification<[](double x) { return std::isinf(x) && x < 0; },
                       [](Floats x) HWY_ATTR { return x == splat(-kInfinity); }>("isneginf", "aten.isneginf"));
    ops.push_back(classification<[](double x) { return std::isinf(x) && 0 < x; },
                                 [](Floats x) HWY_ATTR { return x == splat(kInfinity); }>("isposinf", "aten.isposinf"));

    using OnlyZero = Answers<false, true, false, false>;
    ops.push_back(comparison<[](double x) { return x == 0; }, OnlyZero>("eqz"));
    ops.push_back(comparison<[](double x) { return x == 0; }, OnlyZero>("logical_not", {"aten.logical_not"}));
    ops.push_back(comparison<[](double x) { return x != 0; }, Answers<true, false, true, true>>("nez"));
    ops.push_back(comparison<[](double x) { return 0 <= x; }, Answers<false, true, true, false>>("gez"));
    ops.push_back(comparison<[](double x) { return 0 < x; }, Answers<false, false, true, false>>("gtz"));
    ops.push_back(comparison<[](double x) { return x <= 0; }, Answers<true, true, false, false>>("lez"));
    ops.push_back(comparison<[](double x) { return x < 0; }, Answers<true, false, false, false>>("ltz"));

    ops.push_back({
        .name = "heaviside",
        .aliases = {"aten.heaviside"},
        .scalars = {{.name = "value", .default_value = 0.5, .aten_name = "values"}},
        .other_scalars = {{-2.25}},
        .knees = knees_at<0>,
        .tolerance_reason = kSelectsReason,
        .reference = [](double x, const Scalars& s) { return x == 0 ? as_float32(s[0]) : static_cast<double>(x > 0); },
        .kernel = lanewise<[](Floats x, const Splats& s)
                               HWY_ATTR { return hn::IfThenElse(x == splat(0), s[0], one_where(x > splat(0))); }>,
    });
    ops.push_back({
        .name = "sign",
        .aliases = {"aten.sign", "aten.sgn"},
        .knees = knees_at<0>,
        .tolerance_reason = kSelectsReason,
        .reference = [](double x, const Scalars&) { return std::abs(x) > 0 ? std::copysign(1.0, x) : 0.0; },
        .kernel = lanewise<[](Floats x) HWY_ATTR { return one_where(x > splat(0)) - one_where(x < splat(0)); }>,
    });
    ops.push_back({
        .name = "signbit",
        .aliases = {"aten.signbit"},
        .dtypes = floats_and_int32(),
        .added_dtypes = {DType::kInt32},
        .knees = knees_at<0>,
        .tolerance_reason = kAnswerReason,
        .reference = [](double x, const Scalars&) { return std::signbit(x) ? 1.0 : 0.0; },
        .kernel = lanewise<[](Floats x) HWY_ATTR { return one_where(hn::CopySign(splat(1), x) < splat(0)); }>,
        .int_kernel = int_lanewise<[](Ints x) HWY_ATTR { return hn::Neg(hn::ShiftRight<31>(x)); }>,
    });
}

}  // namespace
}  // namespace sweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sweep {

HWY_EXPORT(add_records);

void add_predicates(Family& ops) {
    HWY_DYNAMIC_DISPATCH(add_records)(ops);
}

}  // namespace sweep
#endif
