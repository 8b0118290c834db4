// Tolerances must pass what a healthy device answers, and fail the wrong answers that PCC lets through.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "kernels/formats/formats.h"
#include "kernels/judge/damage.h"
#include "kernels/judge/judge.h"
#include "kernels/ops/catalogue.h"
#include "sweeps/json/json_input.h"

namespace sweep {
namespace {

constexpr std::int64_t kBfloat16Values = 65536;

bool is_ordinary(double x) {
    return std::isnormal(static_cast<float>(x)) || (x == 0 && !std::signbit(x));
}

// The inputs for which TT-NN 0.59's recorded output is wrong. The recordings used the default scalars.
std::vector<double> wrong_in_recording(const std::string& name, bool ordinary) {
    const UnaryOp& op = find_op(name);
    const std::string bytes =
        read_file("tests/data/recordings/bf16_outputs/" + name + ".bf16", 2 * kBfloat16Values + 1);
    EXPECT_EQ(bytes.size(), 2 * kBfloat16Values);
    const HostTensor got{reinterpret_cast<const std::byte*>(bytes.data()), DType::kBfloat16, kBfloat16Values};
    Oracle oracle;
    const Expected expected =
        oracle.expect({&op, op.default_scalars(), got.dtype, {Stimulus::Kind::kExhaustive}, 0}, {{256, 256}});
    const Judgement judgement = judge(expected, got, op.tolerance);
    std::vector<double> inputs;
    for (std::size_t i = 0; i < judgement.marks.size(); ++i) {
        const double x = expected.input[static_cast<std::int64_t>(i)];
        if (judgement.marks[i] == MarkedOutput::kWrong && is_ordinary(x) == ordinary) {
            inputs.push_back(x);
        }
    }
    return inputs;
}

TEST(Tolerance, PassesTheRealDeviceWhereItIsHealthy) {
    for (const char* op :
         {"frac", "hardshrink", "hardsigmoid", "hardswish", "hardtanh", "heaviside", "softshrink", "trunc"}) {
        EXPECT_EQ(wrong_in_recording(op, true), std::vector<double>{}) << op;
    }
}

TEST(Tolerance, FailsTheRealDevicesLgammaAndLogit) {
    EXPECT_EQ(std::ranges::count(wrong_in_recording("lgamma", true), 2.046875), 1);
    EXPECT_EQ(std::ranges::count(wrong_in_recording("logit", true), 1.0), 1);
}

TEST(Tolerance, FailsTheRealDevicesPredicatesOnSpecialValuesOnly) {
    // bfloat16 has two infinities and 254 NaNs.
    for (const auto& [op, count] :
         {std::pair{"isfinite", 256U}, {"isinf", 2U}, {"isnan", 254U}, {"isneginf", 1U}, {"isposinf", 1U}}) {
        EXPECT_EQ(wrong_in_recording(op, false).size(), count) << op;
        EXPECT_EQ(wrong_in_recording(op, true).size(), 0U) << op;
    }
}

class WrongAnswer : public testing::TestWithParam<DType> {
protected:
    using Answer = std::function<double(double x, double right, std::int64_t index)>;

    static std::int64_t wrong_elements(std::string_view name, std::int64_t tiles, const Answer& answer) {
        const UnaryOp& op = find_op(name);
        const DType dtype = GetParam();
        const std::int64_t count = tiles * kTileElements;
        Oracle oracle;
        const Expected expected =
            oracle.expect({&op, op.default_scalars(), dtype, {}, 0}, {{tiles * kTileSide, kTileSide}});
        std::vector<float> values(count);
        for (std::int64_t i = 0; i < count; ++i) {
            values[i] = static_cast<float>(answer(expected.input[i], expected.want[i], i));
        }
        if (is_block_float(dtype)) {
            quantise_blocks(dtype, values.data(), count);
        }
        std::vector<std::byte> bytes(count * element_bytes(dtype));
        pack_elements(dtype, values.data(), count, bytes.data());
        return judge(expected, {bytes.data(), dtype, count}, op.tolerance_for(dtype)).wrong;
    }
};

TEST_P(WrongAnswer, IsNotSeenInTheRightOne) {
    for (const char* op : {"hardswish", "trunc", "softshrink"}) {
        EXPECT_EQ(wrong_elements(op, 4, [](double, double right, std::int64_t) { return right; }), 0) << op;
    }
}

TEST_P(WrongAnswer, ReluForHardswishFails) {
    EXPECT_GT(wrong_elements("hardswish", 1, [](double x, double, std::int64_t) { return std::max(x, 0.0); }), 0);
}

TEST_P(WrongAnswer, HardswishTimesTwoFails) {
    EXPECT_GT(wrong_elements("hardswish", 1, [](double, double right, std::int64_t) { return 2 * right; }), 0);
}

TEST_P(WrongAnswer, OneZeroedTileIn1024Fails) {
    const Answer zeroed = [](double, double right, std::int64_t i) { return i / kTileElements == 700 ? 0 : right; };
    EXPECT_GT(wrong_elements("hardswish", 1024, zeroed), 0);
}

TEST_P(WrongAnswer, TheInputForTruncOrSoftshrinkFails) {
    for (const char* op : {"trunc", "softshrink"}) {
        EXPECT_GT(wrong_elements(op, 1, [](double x, double, std::int64_t) { return x; }), 0) << op;
    }
}

INSTANTIATE_TEST_SUITE_P(InEachDtype, WrongAnswer, testing::Values(DType::kBfloat16, DType::kBfloat8B, DType::kFloat32),
                         [](const auto& dtype) { return std::string(name_of(dtype.param)); });

}  // namespace
}  // namespace sweep
