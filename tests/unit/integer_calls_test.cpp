// Scalars beside tensors of integers, and inputs at the edge of what TT-NN promises. Answers are PyTorch's.
#include <gtest/gtest.h>

#include <cmath>

#include "kernels/judge/judge.h"
#include "kernels/judge/open_inputs.h"
#include "sweeps/vector/ttnn_call.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

Vector one_tile_call(const std::string& keys) {
    return parse_vector_text(R"({"shape": [32, 32], "memory": "DRAM", )" + keys + "}");
}

// The answer to the one input that the range allows.
double answer_to(double input, Vector vector) {
    vector.stimulus.range = Interval{input, input};
    Oracle oracle;
    return oracle.expect(vector.input_spec(), vector.shape).want[0];
}

TEST(IntegerCalls, AScalarIsSentAsTheVectorHasIt) {
    const auto call = [](const std::string& keys) { return python_op_call(one_tile_call(keys), "x", "..."); };
    EXPECT_EQ(call(R"("op": "add", "dtype": "int32", "params": {"scalar": 2.5})"), "ttnn.add(x, 2.5, ...)");
    EXPECT_EQ(call(R"("op": "add", "dtype": "uint16", "params": {"scalar": -3})"), "ttnn.add(x, -3, ...)");
    EXPECT_EQ(call(R"("op": "gt", "dtype": "uint32", "params": {"scalar": 0.5})"), "ttnn.gt(x, 0.5, ...)");
}

TEST(IntegerCalls, AFractionPromotesArithmeticAndNotAComparison) {
    const Vector product = one_tile_call(R"("op": "multiply", "dtype": "int32", "params": {"scalar": 2.5})");
    EXPECT_EQ(product.result_dtype(), DType::kFloat32);
    EXPECT_EQ(answer_to(7, product), 17.5);
    EXPECT_EQ(canonical_json(product).find("output_dtype"), std::string::npos);
    // The input becomes float32 first, which drops its last bit.
    EXPECT_EQ(answer_to(16777217, one_tile_call(R"("op": "fmod", "dtype": "int32", "params": {"scalar": 2.5})")), 1);

    const Vector comparison = one_tile_call(R"("op": "ge", "dtype": "int32", "params": {"scalar": 0.5})");
    EXPECT_EQ(comparison.result_dtype(), DType::kInt32);
    EXPECT_EQ(answer_to(0, comparison), 0);
}

TEST(OpenInputs, ACastThatSaturatesGetsAWarning) {
    Vector cast = one_tile_call(R"("op": "typecast", "dtype": "uint32", "output_dtype": "uint16")");
    cast.stimulus.range = Interval{1e6, 1e6};
    Oracle oracle;
    const Expected expected = oracle.expect(cast.input_spec(), cast.shape);
    const auto warnings = [&](std::uint16_t answer) {
        const std::vector<std::uint16_t> got(kTileElements, answer);
        const HostTensor tensor{reinterpret_cast<const std::byte*>(got.data()), DType::kUint16, kTileElements};
        return describe_open_inputs(cast.input_spec(), expected, tensor, {}, {}, false);
    };
    EXPECT_TRUE(warnings(16960).empty());
    ASSERT_EQ(warnings(65535).size(), 1U);
    EXPECT_TRUE(warnings(65535)[0].ends_with("1000000: got 65535, want 16960"));
}

TEST(OpenInputs, ACastToUint8MustWrap) {
    Vector cast = one_tile_call(R"("op": "typecast", "dtype": "int32", "output_dtype": "uint8")");
    cast.stimulus.range = Interval{300, 300};
    Oracle oracle;
    const Expected expected = oracle.expect(cast.input_spec(), cast.shape);
    const std::vector<std::byte> saturated(kTileElements, std::byte{255});
    EXPECT_EQ(expected.want[0], 44);
    EXPECT_EQ(judge(expected, {saturated.data(), DType::kUint8, kTileElements}, {}).wrong, kTileElements);
}

TEST(OpenInputs, RsqrtOfNegativeZeroIsJudged) {
    const Vector vector = one_tile_call(R"("op": "rsqrt", "dtype": "float32", "stimulus": "negative_zero")");
    Oracle oracle;
    const Expected expected = oracle.expect(vector.input_spec(), vector.shape);
    std::vector<float> got(kTileElements);
    std::int64_t zeros = 0;
    for (std::int64_t i = 0; i < kTileElements; ++i) {
        zeros += expected.input[i] == 0 ? 1 : 0;
        got[i] = static_cast<float>(expected.input[i] == 0 ? kNone : 1 / std::sqrt(expected.input[i]));
    }
    const HostTensor tensor{reinterpret_cast<const std::byte*>(got.data()), DType::kFloat32, kTileElements};
    EXPECT_GT(zeros, 0);
    EXPECT_EQ(judge(expected, tensor, {.ulp = 4}).wrong, zeros);
}

}  // namespace
}  // namespace sweep
