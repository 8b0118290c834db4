#include "kernels/ops/special_references.h"

#include <array>
#include <cmath>
#include <limits>
#include <numbers>

namespace sweep::reference {
namespace {

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
constexpr double kInf = std::numeric_limits<double>::infinity();

// B(2), B(4), ...: enough for 12 digits once the recurrence has carried x up to kAsymptoticFrom.
constexpr std::array kBernoulli{1.0 / 6, -1.0 / 30, 1.0 / 42, -1.0 / 30, 5.0 / 66, -691.0 / 2730, 7.0 / 6};
constexpr double kAsymptoticFrom = 10;

double power(double base, int exponent) {
    double result = 1;
    for (int i = 0; i < exponent; ++i) {
        result *= base;
    }
    return result;
}

}  // namespace

double bessel_i(int order, double x) {
    double term = order == 0 ? 1 : x / 2;
    double sum = term;
    if (std::isnan(x)) {
        return x;
    }
    // The terms all have one sign, so the series is accurate until it overflows.
    for (double k = 1; std::abs(term) > std::abs(sum) * 0x1p-54; ++k) {
        term *= x * x / (4 * k * (k + order));
        sum += term;
    }
    return sum;
}

double digamma(double x) {
    // At its positive root the recurrence cancels, and its Taylor series does not.
    if (const double step = x - 1.4616321449683622 - 9.549995429965697e-17; std::abs(step) < 1e-4) {
        return step * (0.9676722454476212 + step * (-0.4427631689835921 + step * 0.258499760955651));
    }
    double sum = 0;
    if (x < 0) {
        const double offset = x - std::nearbyint(x);
        sum = offset == 0 ? kNan : -std::numbers::pi / std::tan(std::numbers::pi * offset);
        x = 1 - x;
    }
    while (x < kAsymptoticFrom) {
        sum -= 1 / x;
        x += 1;
    }
    const double step = 1 / (x * x);
    double scale = 1;
    double index = 0;
    for (const double bernoulli : kBernoulli) {
        scale *= step;
        index += 2;
        sum -= bernoulli * scale / index;
    }
    return sum + std::log(x) - 0.5 / x;
}

double erfinv(double x) {
    const double size = std::abs(x);
    if (!(size < 1)) {
        return size == 1 ? x * kInf : kNan;
    }
    // Within 13% of the answer, from where Halley's method triples the digits at each step.
    double y = std::sqrt(-std::log1p(-size * size)) * (size < 0.9 ? 0.9 : 0.94);
    constexpr int kMostSteps = 12;
    for (int i = 0; i < kMostSteps; ++i) {
        const double excess = size < 0.5 ? std::erf(y) - size : (1 - size) - std::erfc(y);
        const double newton = excess * std::exp(y * y) / (2 * std::numbers::inv_sqrtpi);
        y -= newton / (1 + y * newton);
        if (std::abs(newton) <= y * 1e-5) {
            break;
        }
    }
    return std::copysign(y, x);
}

double log_gamma(double x) {
    int sign = 0;
    return lgamma_r(x, &sign);
}

double polygamma(int order, double x) {
    // The factorial of a higher order overflows.
    constexpr int kHighestOrder = 170;
    if (order == 0) {
        return digamma(x);
    }
    if (order < 0 || order > kHighestOrder || (x < 0 && x == std::floor(x))) {
        return kNan;
    }
    // The series' terms at negative points mirror those of two positive arguments.
    if (x < 0) {
        const double mirrored = polygamma(order, std::ceil(x) - x) - polygamma(order, 1 - x);
        return polygamma(order, x - std::floor(x)) + (order % 2 == 1 ? mirrored : -mirrored);
    }
    // The Hurwitz zeta function: its first terms, then Euler-Maclaurin's formula for the rest.
    double sum = 0;
    x = std::abs(x);
    while (x < kAsymptoticFrom + order) {
        sum += power(1 / x, order + 1);
        x += 1;
    }
    double scale = power(1 / x, order);
    sum += scale / order + scale / (2 * x);
    scale /= order;
    double index = 0;
    for (const double bernoulli : kBernoulli) {
        scale *= (order + index) * (order + index + 1) / ((index + 1) * (index + 2) * x * x);
        index += 2;
        sum += bernoulli * scale;
    }
    for (int factor = 1; factor <= order; ++factor) {
        sum *= -factor;
    }
    return -sum;
}

}  // namespace sweep::reference
