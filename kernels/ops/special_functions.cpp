// The error, gamma and Bessel functions.
#include "kernels/ops/family.h"
#include "kernels/ops/special_references.h"

namespace sweep {
namespace {

// Of order 4, the only one that TT-NN has.
double multigammaln_reference(double x, const Scalars& /*scalars*/) {
    using reference::log_gamma;
    return 3 * std::log(std::numbers::pi) + log_gamma(x) + log_gamma(x - 0.5) + log_gamma(x - 1) + log_gamma(x - 1.5);
}

}  // namespace

void add_special_functions(Family& ops) {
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
        .wider_limit = near_root_limit,
        .wider_limit_reason = kNearRootReason,
        .reference = [](double x, const Scalars&) { return reference::digamma(x); },
    });
    ops.push_back(with_fast_mode<kChords>({
        .name = "erf",
        .aliases = {"aten.erf", "aten.special_erf"},
        .inputs = {-4, 4},
        .knees = knees_at<0>,
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .reference = [](double x, const Scalars&) { return std::erf(x); },
    }));
    ops.push_back({
        .name = "erfc",
        .aliases = {"aten.erfc", "aten.special_erfc"},
        .inputs = {-4, 4},
        .knees = knees_at<0>,
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .reference = [](double x, const Scalars&) { return std::erfc(x); },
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
    });
    ops.push_back({
        .name = "i0",
        .aliases = {"aten.i0", "aten.special_i0"},
        .inputs = {-10, 10},
        .knees = knees_at<0>,
        .tolerance = kApproximation,
        .tolerance_reason = kApproximationReason,
        .reference = [](double x, const Scalars&) { return reference::bessel_i(0, x); },
    });
    ops.push_back({
        .name = "i1",
        .aliases = {"aten.special_i1"},
        .domain = {-10, 10},
        .inputs = {-10, 10},
        .knees = knees_at<0>,
        .tolerance = kApproximation,
        .tolerance_reason = kApproximationReason,
        .reference = [](double x, const Scalars&) { return reference::bessel_i(1, x); },
    });
    ops.push_back({
        .name = "lgamma",
        .aliases = {"aten.lgamma", "aten.special_gammaln"},
        .implementation = Implementation::kComposite,
        .cost = 45,
        .inputs = {0.125, 8},
        .knees = knees_at<1, 2>,
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .wider_limit = near_root_limit,
        .wider_limit_reason = kNearRootReason,
        .reference = [](double x, const Scalars&) { return reference::log_gamma(x); },
        .has_own_rules = true,
    });
    ops.push_back({
        .name = "multigammaln",
        .aliases = {"aten.mvlgamma", "aten.special_multigammaln"},
        .fixed_arguments = {{"p", "4"}},
        .implementation = Implementation::kComposite,
        .is_binary = in_every_dtype,
        .cost = 187,
        .domain = {1.6, kInfinity},
        .inputs = {1.625, 12},
        .knees = knees_at<2, 3>,
        .tolerance = {.absolute = 4 * kCancellation.absolute, .relative = kCancellation.relative},
        .tolerance_reason = "The sum of four lgammas, each with its own tolerance.",
        .reference = multigammaln_reference,
        .has_own_rules = true,
    });
    ops.push_back({
        .name = "polygamma",
        .aliases = {"aten.polygamma", "aten.special_polygamma"},
        .scalars = {{.name = "k", .default_value = 1, .aten_name = "n", .integer = true, .allowed = {1, 10}}},
        .other_scalars = {{2}, {5}},
        .hard_scalars = {{3}, {10}},
        .implementation = Implementation::kComposite,
        .cost = 43,
        .domain = {1, 10},
        .inputs = {1, 10},
        .tolerance = kApproximation,
        .tolerance_reason = kApproximationReason,
        .reference = [](double x, const Scalars& s) { return reference::polygamma(static_cast<int>(s[0]), x); },
        .has_own_rules = true,
    });
}

}  // namespace sweep
