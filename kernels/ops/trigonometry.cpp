// Circular and hyperbolic functions, and their inverses.
#include "kernels/ops/family.h"

namespace sweep {
namespace {

constexpr Interval kTwoTurns{-2 * std::numbers::pi, 2 * std::numbers::pi};

}  // namespace

void add_trigonometry(Family& ops) {
    ops.push_back({
        .name = "acos",
        .aliases = {"aten.acos", "aten.arccos"},
        .domain = {-1, 1},
        .inputs = {-1, 1},
        .knees = knees_at<-1, 1>,
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .reference = [](double x, const Scalars&) { return std::acos(x); },
    });
    ops.push_back({
        .name = "acosh",
        .aliases = {"aten.acosh", "aten.arccosh"},
        .implementation = Implementation::kComposite,
        .cost = 18,
        .domain = {1, kInfinity},
        .inputs = {1, 8},
        .knees = knees_at<1>,
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .reference = [](double x, const Scalars&) { return std::acosh(x); },
    });
    ops.push_back({
        .name = "asin",
        .aliases = {"aten.asin", "aten.arcsin"},
        .domain = {-1, 1},
        .inputs = {-1, 1},
        .knees = knees_at<-1, 0, 1>,
        .tolerance = kApproximation,
        .tolerance_reason = kApproximationReason,
        .reference = [](double x, const Scalars&) { return std::asin(x); },
    });
    ops.push_back({
        .name = "asinh",
        .aliases = {"aten.asinh", "aten.arcsinh"},
        .implementation = Implementation::kComposite,
        .cost = 12,
        .inputs = {-10, 10},
        .knees = knees_at<0>,
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .reference = [](double x, const Scalars&) { return std::asinh(x); },
    });
    ops.push_back({
        .name = "atan",
        .aliases = {"aten.atan", "aten.arctan"},
        .inputs = {-10, 10},
        .knees = knees_at<-1, 0, 1>,
        .tolerance = kApproximation,
        .tolerance_reason = kApproximationReason,
        .reference = [](double x, const Scalars&) { return std::atan(x); },
    });
    ops.push_back({
        .name = "atanh",
        .aliases = {"aten.atanh", "aten.arctanh"},
        .implementation = Implementation::kComposite,
        .cost = 15,
        .domain = {-1, 1},
        .inputs = {-0.875, 0.875},
        .knees = knees_at<0>,
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .reference = [](double x, const Scalars&) { return std::atanh(x); },
    });
    ops.push_back({
        .name = "cos",
        .aliases = {"aten.cos"},
        .inputs = kTwoTurns,
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .reference = [](double x, const Scalars&) { return std::cos(x); },
    });
    ops.push_back({
        .name = "cosh",
        .aliases = {"aten.cosh"},
        .implementation = Implementation::kComposite,
        .cost = 5,
        .domain = {-9, 9},
        .inputs = {-9, 9},
        .knees = knees_at<0>,
        .tolerance = kApproximation,
        .tolerance_reason = kApproximationReason,
        .reference = [](double x, const Scalars&) { return std::cosh(x); },
    });
    ops.push_back({
        .name = "sin",
        .aliases = {"aten.sin"},
        .inputs = kTwoTurns,
        .knees = knees_at<0>,
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .reference = [](double x, const Scalars&) { return std::sin(x); },
    });
    ops.push_back({
        .name = "sinh",
        .aliases = {"aten.sinh"},
        .implementation = Implementation::kComposite,
        .cost = 5,
        .domain = {-9, 9},
        .inputs = {-9, 9},
        .knees = knees_at<0>,
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .reference = [](double x, const Scalars&) { return std::sinh(x); },
    });
    ops.push_back({
        .name = "tan",
        .aliases = {"aten.tan"},
        .domain = {-1.45, 1.45},
        .inputs = {-1.375, 1.375},
        .knees = knees_at<-1, 0, 1>,
        .tolerance = kApproximation,
        .tolerance_reason = kApproximationReason,
        .reference = [](double x, const Scalars&) { return std::tan(x); },
    });
    ops.push_back(with_fast_mode<kChords>({
        .name = "tanh",
        .aliases = {"aten.tanh"},
        .inputs = {-5, 5},
        .knees = knees_at<0>,
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .reference = [](double x, const Scalars&) { return std::tanh(x); },
    }));
}

}  // namespace sweep
