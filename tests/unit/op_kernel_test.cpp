// The model's kernels against the references, on each SIMD path that this host has.
#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <bit>
#include <cmath>

#include "kernels/formats/host_tensor.h"
#include "kernels/ops/catalogue.h"
#include "kernels/simd/kernels.h"
#include "tests/unit/each_simd_path.h"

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
        inputs.push_back(std::bit_cast<float>(bits));
        inputs.push_back(std::bit_cast<float>((bits & 0x87FFFFFFU) + 0x3C000000U));  // From 2^-7 up to 2^9.
    }
    for (const float edge : {0.5F, 1.0F, 1.5F, 2.0F, 3.0F, 0x1p23F, 0x1p31F, std::numeric_limits<float>::max()}) {
        inputs.insert(inputs.end(), {std::nextafter(edge, 0.0F), -std::nextafter(edge, 0.0F)});
    }
    return inputs;
}

std::vector<Scalars> swept_scalars(const UnaryOp& op) {
    std::vector<Scalars> all = op.other_scalars;
    all.insert(all.end(), op.hard_scalars.begin(), op.hard_scalars.end());
    all.push_back(op.default_scalars());
    return all;
}

bool is_within_ulps(float got, float want, double ulps) {
    if (!std::isfinite(want)) {
        return got == want || (std::isnan(got) && std::isnan(want));
    }
    const int exponent = std::ilogb(std::max<double>(std::abs(want), kSmallestNormal));
    return std::abs(got - want) <= std::ldexp(ulps, exponent - fraction_bits(DType::kFloat32));
}

class Kernels : public EachSimdPath {};

void check_kernel(const UnaryOp& op, Scalars scalars, const std::vector<float>& inputs) {
    std::ranges::transform(scalars, scalars.begin(), [](double value) { return static_cast<float>(value); });
    const std::size_t count = inputs.size() - 1;
    std::vector<float> outputs(inputs.size());
    find_kernel(op.name)(&inputs[1], &outputs[1], count, scalars);
    const double ulps = op.accuracy_limit(DType::kFloat32, op.default_scalars()).ulp;
    for (std::size_t i = 1; i <= count; ++i) {
        if (const auto want = static_cast<float>(op.reference(inputs[i], scalars));
            !is_within_ulps(outputs[i], want, ulps)) {
            FAIL() << op.name << "(" << inputs[i] << ", " << scalars[0] << ") gives " << outputs[i] << ", not " << want;
        }
    }
}

TEST_P(Kernels, AreExactOrWithinFourUlpsOfTheReferences) {
    ASSERT_NE(find_kernel("hardswish"), nullptr);
    const std::vector<float> inputs = float_inputs();
    for (const UnaryOp& op : catalogue()) {
        for (const Scalars& scalars : find_kernel(op.name) != nullptr ? swept_scalars(op) : std::vector<Scalars>{}) {
            check_kernel(op, scalars, inputs);
        }
    }
}

INSTANTIATE_TEST_SUITE_P(OnEachPath, Kernels, testing::Values(HWY_AVX3, HWY_AVX2, HWY_STATIC_TARGET),
                         [](const auto& path) { return std::string(hwy::TargetName(path.param)); });

}  // namespace
}  // namespace sweep
