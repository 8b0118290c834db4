// Ops whose formula is a list: of other ops, or of coefficients.
#include <functional>
#include "kernels/ops/catalogue.h"
#include "kernels/ops/chain.h"
#include "kernels/ops/family.h"
#include "kernels/ops/stored_values.h"

namespace sweep {
namespace {

// `keep` is what becomes of each step's result.
template <typename Keep>
double run_chain(double x, const Scalars& s, Keep keep) {
    const std::span<const UnaryOp> ops = catalogue();
    for (const ChainStep& step : stored_value(s[0]).steps) {
        x = keep(std::ranges::lower_bound(ops, step.op, {}, &UnaryOp::name)->reference(x, step.scalars));
    }
    return x;
}

template <typename Keep>
double run_horner(double x, const Scalars& s, Keep keep) {
    const std::vector<double>& coefficients = stored_value(s[0]).numbers;
    double sum = as_float32(coefficients.front());
    for (std::size_t i = 1; i < coefficients.size(); ++i) {
        sum = keep(keep(sum * x) + as_float32(coefficients[i]));
    }
    return sum;
}

double ulp_of_one(DType dtype) {
    return std::ldexp(1, -fraction_bits(record_of(dtype).host));
}

std::optional<Tolerance> chain_limit(const Scalars& s, DType dtype) {
    const double each = static_cast<double>(stored_value(s[0]).steps.size()) * kAccuracyUlps * ulp_of_one(dtype);
    return Tolerance{.absolute = each / 2, .relative = each};
}

std::optional<Tolerance> horner_limit(const Scalars& s, DType dtype) {
    const std::vector<double>& coefficients = stored_value(s[0]).numbers;
    const double roundings = 2 * static_cast<double>(coefficients.size() - 1) * ulp_of_one(dtype);
    double terms = 0;
    for (const double coefficient : coefficients) {
        terms += std::abs(coefficient);
    }
    return Tolerance{.absolute = roundings * terms, .relative = roundings};
}

Scalars chain_of(const std::vector<NamedStep>& steps) {
    return {store_chain(steps)};
}

}  // namespace

void add_compositions(Family& ops) {
    ops.push_back({
        .name = "unary_chain",
        .scalars = {{.name = "ops_chain",
                     .default_value = store_chain({{"NEG"}, {"RELU"}}),
                     .kind = ScalarKind::kChain}},
        // An op with a kernel of its own can displace the steps before it or after it. So each common activation comes
        // first in one chain and last in another, beside a step that shows if either is dropped.
        .other_scalars = {chain_of({{"SILU"}, {"NEG"}, {"TANH"}}), chain_of({{"LEAKY_RELU", {0.25}}, {"SIGMOID"}})},
        .hard_scalars =
            {
                chain_of({{"RELU"}, {"NEG"}, {"GELU"}}),
                chain_of({{"GELU"}, {"HARDSIGMOID"}}),
                chain_of({{"HARDSIGMOID"}, {"NEG"}, {"ELU"}}),
                chain_of({{"ELU"}, {"SOFTPLUS"}}),
                chain_of({{"SOFTPLUS"}, {"NEG"}, {"LEAKY_RELU", {0.25}}}),
                chain_of({{"SIGMOID"}, {"MISH"}}),
                chain_of({{"MISH"}, {"RELU6"}}),
                chain_of({{"RELU6"}, {"TANHSHRINK"}}),
                chain_of({{"TANHSHRINK"}, {"NEG"}}),
                chain_of({{"TANH"}, {"SQUARE"}, {"SILU"}}),
                chain_of({{"NEG"}, {"HARDSWISH"}}),
                chain_of({{"HARDSWISH"}, {"SOFTSIGN"}}),
                chain_of({{"ABS"}, {"LOGSIGMOID"}}),
                chain_of({{"LOGSIGMOID"}, {"ABS"}}),
            },
        .inputs = {-6, 6},
        .knees = knees_at<0>,
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .wider_limit = chain_limit,
        .wider_limit_reason = "Each step passes on its 4 ULPs, of a value that may be about 1 where the result is 0.",
        .reference = [](double x, const Scalars& s) { return run_chain(x, s, std::identity{}); },
        .rounded_reference = [](double x, const Scalars& s,
                                DType dtype) { return run_chain(x, s, std::bind_front(round_to, dtype)); },
        .has_own_rules = true,
    });
    ops.push_back({
        .name = "polyval",
        // The highest power first, as in NumPy.
        .scalars = {{.name = "coeffs", .default_value = store_numbers({2, -1, 0.5}), .kind = ScalarKind::kNumbers}},
        .other_scalars = {{store_numbers({-1.5, 0.25})}},
        .hard_scalars = {{store_numbers({3})},
                         {store_numbers({1, 0, -1, 0})},
                         {store_numbers({0.3, 0, 0.1, -0.2, 0.1, kHairAboveOne})}},
        .implementation = Implementation::kComposite,
        .is_binary = in_every_dtype,
        .cost = 4,
        .inputs = {-3, 3},
        .knees = knees_at<0>,
        .tolerance = kCancellation,
        .tolerance_reason = kCancellationReason,
        .wider_limit = horner_limit,
        .wider_limit_reason = "Horner's method rounds twice for each degree, and near a root its terms cancel.",
        .reference = [](double x, const Scalars& s) { return run_horner(x, s, std::identity{}); },
        .rounded_reference = [](double x, const Scalars& s,
                                DType dtype) { return run_horner(x, s, std::bind_front(round_to, dtype)); },
        .has_own_rules = true,
    });
}

}  // namespace sweep
