// Public reports of tt-metal about values. The right answers are written out here in long double, apart from our
// references, and the wrong ones are as each report describes them.
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "kernels/formats/formats.h"
#include "kernels/judge/judge.h"
#include "kernels/ops/catalogue.h"

namespace sweep {
namespace {

using Function = long double (*)(long double);

struct ReportedBug {
    int report;
    std::string_view op;
    DType dtype;
    Stimulus stimulus;
    Function right;
    Function wrong;
    std::optional<Scalars> scalars{};
};

Stimulus inputs_between(double low, double high) {
    return {Stimulus::Kind::kUniform, Interval{low, high}};
}

long double true_softplus(long double x) {
    return std::log1p(std::exp(x));
}

long double gelu_by_tanh(long double x) {
    return x / (1 + std::exp(-2 * std::sqrt(2 / std::numbers::pi_v<long double>) * (x + 0.044715L * x * x * x)));
}

std::vector<ReportedBug> reported_bugs() {
    const Function zero = [](long double) { return 0.0L; };
    return {
        {51866, "softplus", DType::kBfloat16, inputs_between(-30, -5.5), true_softplus, zero},
        {56377, "erfc", DType::kBfloat16, inputs_between(5.5, 9), [](long double x) { return std::erfc(x); },
         [](long double) { return std::erfc(5.0L); }},
        {55797, "reciprocal", DType::kFloat32, inputs_between(7e35, 8e37), [](long double x) { return 1 / x; },
         [](long double x) { return (1 + 0x1p-8L) / x; }},
        {55798, "softplus", DType::kFloat32, inputs_between(-1.6e7, -8.8e6), true_softplus,
         [](long double) { return HUGE_VALL; }},
        {51498,
         "clamp",
         DType::kFloat32,
         {Stimulus::Kind::kInfinities},
         [](long double x) { return std::max(x, 0.5L); },
         [](long double x) { return std::clamp<long double>(x, 0.5, std::numeric_limits<float>::max()); },
         Scalars{0.5, kNone}},
        {55393, "selu", DType::kFloat32, inputs_between(1, 2), [](long double x) { return 1.0507009873554805L * x; },
         [](long double x) { return 1.0507L * x; }, find_op("selu").without_scalars()},
        {56517, "gelu", DType::kFloat32, inputs_between(-8, -5.3), gelu_by_tanh, zero, Scalars{2}},
    };
}

std::int64_t count_wrong_answers(const ReportedBug& bug, Function function) {
    const UnaryOp& op = find_op(bug.op);
    const Scalars scalars = op.in_effect(bug.scalars.value_or(op.default_scalars()));
    Oracle oracle;
    const Expected expected = oracle.expect({&op, scalars, bug.dtype, bug.stimulus, 0}, {{1, kTileElements}});
    std::vector<float> output(kTileElements);
    for (std::int64_t i = 0; i < kTileElements; ++i) {
        output[i] = static_cast<float>(function(expected.input[i]));
    }
    std::vector<std::byte> bytes(expected.input.bytes());
    pack_elements(bug.dtype, output.data(), kTileElements, bytes.data());
    return judge(expected, {bytes.data(), bug.dtype, kTileElements}, op.accuracy_limit(bug.dtype, scalars)).wrong;
}

TEST(ReportedBugs, TheRightValuesPassAndTheReportedOnesFail) {
    for (const ReportedBug& bug : reported_bugs()) {
        EXPECT_EQ(count_wrong_answers(bug, bug.right), 0) << bug.report;
        EXPECT_GT(count_wrong_answers(bug, bug.wrong), 0) << bug.report;
    }
}

}  // namespace
}  // namespace sweep
