// The error, gamma and Bessel functions.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/ops/special_functions.cpp"
#include <hwy/foreach_target.h>

#include "kernels/ops/sleef-inl.h"
#include "kernels/ops/special_references.h"

HWY_BEFORE_NAMESPACE();
namespace sweep::HWY_NAMESPACE {
namespace {

constexpr double kPi = std::numbers::pi;

// Winitzki's approximation, good to 0.2%, and two steps of Newton's method.
HWY_INLINE Floats erfinv(Floats x) {
    constexpr double kShape = 0.147;
    const Floats size = hn::Abs(x);
    const Floats log_rest = sleef::log1p(hn::Neg(size * size));
    const Floats middle = splat(2 / (kPi * kShape)) + log_rest * splat(0.5);
    const Floats spread = log_rest * splat(-1 / kShape);
    Floats y = hn::Sqrt(spread / (hn::Sqrt(middle * middle + spread) + middle));
    for (int i = 0; i < 2; ++i) {
        const Floats excess = hn::IfThenElse(size < splat(0.5), sleef::erf(y) - size, splat(1) - size - sleef::erfc(y));
        y = y - excess * sleef::exp(y * y) * splat(0.5 / std::numbers::inv_sqrtpi);
    }
    return hn::CopySign(hn::IfThenElse(size == splat(1), splat(kInfinity), y), x);
}

// The power series up to 12, and the asymptotic one beyond.
template <int kOrder>
HWY_INLINE Floats bessel_i(Floats x) {
    const Floats size = at_most(hn::Abs(x), splat(100));
    const Floats quarter_square = size * size * splat(0.25);
    Floats near = splat(1);
    for (int k = 20; k > 0; --k) {
        near = splat(1) + near * (quarter_square * splat(1.0 / (k * (k + kOrder))));
    }
    const Floats inverse = splat(1) / size;
    Floats far = splat(1);
    for (int k = 5; k > 0; --k) {
        far = splat(1) + far * inverse * splat(((2 * k - 1) * (2 * k - 1) - 4 * kOrder) / (8.0 * k));
    }
    const Floats root = sleef::exp(size * splat(0.5));
    far = far * root * hn::Sqrt(inverse * splat(0.5 / kPi)) * root;
    if constexpr (kOrder == 0) {
        return hn::IfThenElse(size < splat(12), near, far);
    }
    return hn::CopySign(hn::IfThenElse(size < splat(12), near * size * splat(0.5), far), x);
}

HWY_INLINE Floats digamma(Floats x) {
    const Mask negative = x < splat(0);
    Floats z = hn::IfThenElse(negative, splat(1) - x, x);
    Floats sum = splat(0);
    for (int i = 0; i < 6; ++i) {
        sum = sum - splat(1) / z;
        z = z + splat(1);
    }
    const Floats r = splat(1) / z;
    sum = sum + sleef::log(z) - r * (splat(0.5) + r * (splat(1.0 / 12) - r * r * splat(1.0 / 120)));
    if (hn::AllFalse(FloatTag{}, negative)) {
        return sum;
    }
    const Floats fraction = x - hn::Trunc(x);
    const Floats offset = fraction + one_where(fraction < splat(-0.5));
    const Floats reflected = sum - splat(kPi) / sleef::tan(offset * splat(kPi));
    return hn::IfThenElse(negative, hn::IfThenElse(offset == splat(0), splat(kNone), reflected), sum);
}

// SLEEF's lgamma overflows a little before the result does. By then Stirling's first term is all of it.
HWY_INLINE Floats log_gamma(Floats x) {
    const Mask huge = x > splat(1e30);
    const Floats usual = sleef::lgamma(x);
    return hn::AllFalse(FloatTag{}, huge) ? usual : hn::IfThenElse(huge, x * (sleef::log(x) - splat(1)), usual);
}

HWY_INLINE Floats multigammaln(Floats x) {
    Floats sum = splat(3 * std::log(kPi));
    for (int i = 0; i < 4; ++i) {
        sum = sum + log_gamma(x - splat(0.5 * i));
    }
    return sum;
}

void polygamma_kernel(const KernelArgs<float>& args) {
    const int k = static_cast<int>(args.scalars[0]);
    // k! r^k, grown a factor at a time so that it underflows no sooner than the result.
    const auto scaled_power = [k](Floats r) HWY_ATTR {
        Floats product = splat(k % 2 == 0 ? -1 : 1);
        for (int i = k; i > 0; --i) {
            product = product * (r * splat(i));
        }
        return product;
    };
    map_floats(args, [&](Floats x) HWY_ATTR {
        Floats z = hn::Abs(x);
        Floats sum = splat(0);
        for (int i = 0; i < 10; ++i) {
            const Floats r = splat(1) / z;
            sum = sum + scaled_power(r) * r;
            z = z + splat(1);
        }
        const Floats r = splat(1) / z;
        const Floats curve = splat((k + 1) / 12.0) - r * r * splat((k + 1) * (k + 2) * (k + 3) / 720.0);
        sum = sum + scaled_power(r) * (splat(1.0 / k) + r * (splat(0.5) + r * curve));
        return hn::IfThenElse(x < splat(0), splat(kNone), sum);
    });
}

// Of order 4, the only one that TT-NN has.
double multigammaln_reference(double x, const Scalars& /*scalars*/) {
    using reference::log_gamma;
    return 3 * std::log(kPi) + log_gamma(x) + log_gamma(x - 0.5) + log_gamma(x - 1) + log_gamma(x - 1.5);
}

void add_records(Family& ops) {
    ops.push_back({
        .name = "digamma",
        .aliases = {"aten.digamma", "aten.special_digamma", "aten.special_psi"},
        .implementation = Implementation::kComposite,
        .cost = 26,
        .domain = kPositive,
        .inputs = {0.125, 8},
        .knees = knees_at<1>,
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .reference = [](double x, const Scalars&) { return reference::digamma(x); },
        .kernel = lanewise<digamma>,
    });
    ops.push_back({
        .name = "erf",
        .aliases = {"aten.erf", "aten.special_erf"},
        .inputs = {-4, 4},
        .knees = knees_at<0>,
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .reference = [](double x, const Scalars&) { return std::erf(x); },
        .kernel = lanewise<sleef::erf>,
    });
    ops.push_back({
        .name = "erfc",
        .aliases = {"aten.erfc", "aten.special_erfc"},
        .inputs = {-4, 4},
        .knees = knees_at<0>,
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .reference = [](double x, const Scalars&) { return std::erfc(x); },
        .kernel = lanewise<sleef::erfc>,
    });
    ops.push_back({
        .name = "erfinv",
        .aliases = {"aten.erfinv", "aten.special_erfinv"},
        .domain = {-1, 1},
        .inputs = {-0.875, 0.875},
        .knees = knees_at<0>,
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .reference = [](double x, const Scalars&) { return reference::erfinv(x); },
        .kernel = lanewise<erfinv>,
    });
    ops.push_back({
        .name = "i0",
        .aliases = {"aten.i0", "aten.special_i0"},
        .inputs = {-10, 10},
        .knees = knees_at<0>,
        .tolerance = kApproximation,
        .tolerance_reason = kApproximationReason,
        .reference = [](double x, const Scalars&) { return reference::bessel_i(0, x); },
        .kernel = lanewise<bessel_i<0>>,
    });
    ops.push_back({
        .name = "i1",
        .aliases = {"aten.special_i1"},
        .inputs = {-10, 10},
        .knees = knees_at<0>,
        .tolerance = kApproximation,
        .tolerance_reason = kApproximationReason,
        .reference = [](double x, const Scalars&) { return reference::bessel_i(1, x); },
        .kernel = lanewise<bessel_i<1>>,
    });
    ops.push_back({
        .name = "lgamma",
        .aliases = {"aten.lgamma", "aten.special_gammaln"},
        .implementation = Implementation::kComposite,
        .cost = 45,
        .domain = kPositive,
        .inputs = {0.125, 8},
        .knees = knees_at<1, 2>,
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .reference = [](double x, const Scalars&) { return reference::log_gamma(x); },
        .kernel = lanewise<log_gamma>,
    });
    ops.push_back({
        .name = "multigammaln",
        .aliases = {"aten.mvlgamma", "aten.special_multigammaln"},
        .fixed_arguments = {{"p", "4"}},
        .implementation = Implementation::kComposite,
        .cost = 187,
        .domain = {1.6, kInfinity},
        .inputs = {1.625, 12},
        .knees = knees_at<2, 3>,
        .tolerance = {.absolute = 4 * kCancellation.absolute, .relative = kCancellation.relative},
        .tolerance_reason = "The sum of four lgammas, each with its own tolerance.",
        .reference = multigammaln_reference,
        .kernel = lanewise<multigammaln>,
    });
    ops.push_back({
        .name = "polygamma",
        .aliases = {"aten.polygamma", "aten.special_polygamma"},
        .scalars = {{.name = "k", .default_value = 1, .aten_name = "n", .integer = true, .allowed = {1, 10}}},
        .other_scalars = {{2}, {5}},
        .implementation = Implementation::kComposite,
        .cost = 43,
        .domain = {1, 10},
        .inputs = {1, 10},
        .tolerance = kApproximation,
        .tolerance_reason = kApproximationReason,
        .reference = [](double x, const Scalars& s) { return reference::polygamma(static_cast<int>(s[0]), x); },
        .kernel = polygamma_kernel,
    });
}

}  // namespace
}  // namespace sweep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sweep {

HWY_EXPORT(add_records);

void add_special_functions(Family& ops) {
    HWY_DYNAMIC_DISPATCH(add_records)(ops);
}

}  // namespace sweep
#endif
