// The model's kernels against the references, on each SIMD path that this host has.
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <bit>
#include <cmath>
#include <cstring>

#include "kernels/formats/host_tensor.h"
#include "kernels/ops/catalogue.h"
#include "kernels/ops/family.h"

namespace sweep {
namespace {

constexpr std::size_t kPatterns = 65536;

// Every bfloat16 value, some float32 values between them, and one in front that leaves the rest unaligned.
std::vector<float> float_inputs() {
    std::vector<float> inputs{0};
    for (std::uint32_t bits = 0; bits < kPatterns; ++bits) {
        inputs.push_back(from_bfloat16(bits));
    }
    for (std::uint32_t i = 0; i < 4096; ++i) {
        const std::uint32_t bits = i * 2654435761U;
        inputs.push_back(std::bit_cast<float>((bits & 0x87FFFFFFU) + 0x3C000000U));  // From 2^-7 up to 2^9.
    }
    for (const float edge : {0.5F, 1.0F, 1.5F, 2.0F, 3.0F, 0x1p23F, 0x1p31F, std::numeric_limits<float>::max()}) {
        inputs.insert(inputs.end(), {std::nextafter(edge, 0.0F), -std::nextafter(edge, 0.0F)});
    }
    return inputs;
}

std::vector<Scalars> swept_scalars(const UnaryOp& op) {
    std::vector<Scalars> all = op.other_scalars;
    all.push_back(op.default_scalars());
    return all;
}

// A kernel must be far better than the tolerance, which is there for the device's sake.
bool is_close(const UnaryOp& op, float got, double reference) {
    const auto want = static_cast<float>(reference);
    if (!std::isfinite(want)) {
        return got == want || (std::isnan(got) && std::isnan(want));
    }
    const Tolerance tolerance = op.tolerance;
    const double relative = tolerance.relative + tolerance.ulp / 128;
    const double underflow = relative > 0 ? std::numeric_limits<float>::min() : 0;
    return std::abs(got - want) <= (tolerance.absolute + relative * std::abs(want)) / 128 + underflow;
}

class Kernels : public testing::TestWithParam<std::int64_t> {
protected:
    void SetUp() override {
        if ((hwy::SupportedTargets() & GetParam()) == 0) {
            GTEST_SKIP() << "this host lacks " << hwy::TargetName(GetParam());
        }
        catalogue();  // So that other tests keep the host's best path.
        hwy::SetSupportedTargetsForTest(GetParam());
        ops_ = collect_ops();
        hwy::SetSupportedTargetsForTest(0);
    }

    const std::vector<UnaryOp>& ops() const { return ops_; }

private:
    std::vector<UnaryOp> ops_;
};

void check_floats(const UnaryOp& op, const Scalars& scalars, const std::vector<float>& inputs) {
    const std::size_t count = inputs.size() - 1;
    std::vector<float> outputs(inputs.size());
    // Every element is put on the kept diagonal.
    const std::vector<float> diagonals(op.kept_columns != nullptr ? count : 0, static_cast<float>(scalars[0]));
    op.kernel({&inputs[1], &outputs[1], count, scalars, diagonals.data()});
    int wrong = 0;
    for (std::size_t i = 1; i <= count && wrong < 3; ++i) {
        const float x = inputs[i];
        const double want = op.reference(x, scalars);
        if ((op.domain.contains(x) || !std::isfinite(x)) && !is_close(op, outputs[i], want)) {
            ++wrong;
            ADD_FAILURE() << op.name << "(" << x << ", " << scalars[0] << ") gives " << outputs[i] << ", not " << want;
        }
    }
}

TEST_P(Kernels, MatchTheReferencesOnEveryBfloat16Value) {
    const std::vector<float> inputs = float_inputs();
    for (const UnaryOp& op : ops()) {
        for (const Scalars& scalars : op.kernel != nullptr ? swept_scalars(op) : std::vector<Scalars>{}) {
            check_floats(op, scalars, inputs);
        }
    }
}

TEST_P(Kernels, MatchTheReferencesOnInt32) {
    using Limits = std::numeric_limits<std::int32_t>;
    const std::vector<std::int32_t> inputs{0,
                                           0,
                                           1,
                                           -1,
                                           2,
                                           -2,
                                           7,
                                           -100,
                                           255,
                                           65536,
                                           16777217,
                                           -16777217,
                                           123456789,
                                           Limits::max(),
                                           Limits::max() - 1,
                                           Limits::min(),
                                           Limits::min() + 1};
    for (const UnaryOp& op : ops()) {
        for (const Scalars& scalars : op.int_kernel != nullptr ? swept_scalars(op) : std::vector<Scalars>{}) {
            std::vector<std::int32_t> outputs(inputs.size());
            op.int_kernel({&inputs[1], &outputs[1], inputs.size() - 1, scalars, nullptr});
            for (std::size_t i = 1; i < inputs.size(); ++i) {
                const double want =
                    op.int_reference != nullptr ? op.int_reference(inputs[i]) : op.reference(inputs[i], scalars);
                EXPECT_EQ(outputs[i], std::trunc(want)) << op.name << " of " << inputs[i];
            }
        }
    }
}

TEST_P(Kernels, KeepTheColumnsThatTheReferencesKeep) {
    constexpr std::int64_t kWidth = 48;
    for (const UnaryOp& op : ops()) {
        for (const Scalars& scalars : op.kept_columns != nullptr ? swept_scalars(op) : std::vector<Scalars>{}) {
            for (const std::int64_t row : {0, 1, 18, 19, 47, 70}) {
                const std::vector<float> inputs(kWidth, std::numeric_limits<float>::infinity());
                std::vector<float> diagonals(kWidth);
                std::vector<float> want(kWidth);
                const ColumnSpan kept = op.kept_columns(row, kWidth, scalars);
                for (std::int64_t column = 0; column < kWidth; ++column) {
                    diagonals[column] = static_cast<float>(column - row);
                    want[column] = column >= kept.first && column < kept.last ? inputs[column] : 0;
                }
                std::vector<float> outputs(kWidth);
                op.kernel({inputs.data(), outputs.data(), kWidth, scalars, diagonals.data()});
                EXPECT_EQ(outputs, want) << op.name << ", row " << row;
            }
        }
    }
}

INSTANTIATE_TEST_SUITE_P(OnEachPath, Kernels, testing::Values(HWY_AVX3, HWY_AVX2, HWY_STATIC_TARGET),
                         [](const auto& path) { return std::string(hwy::TargetName(path.param)); });

}  // namespace
}  // namespace sweep
