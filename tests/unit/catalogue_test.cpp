#include "kernels/ops/catalogue.h"

#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include <algorithm>
#include "shard_spec/error.h"
#include "sweeps/vector/ttnn_call.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Scalars params_of(const std::string& op, const std::string& params) {
    return parse_vector_text(R"({"op":")" + op + R"(","shape":[32,32],"memory":"DRAM","params":)" + params + "}")
        .params;
}

std::string lowering_of(std::string_view op, const Scalars& params, DType dtype) {
    return describe_lowering({.op = &find_op(op), .params = params, .dtype = dtype});
}

TEST(Catalogue, RecordsAreWhole) {
    std::set<std::string_view> names;
    for (const UnaryOp& op : catalogue()) {
        SCOPED_TRACE(op.name);
        EXPECT_TRUE(names.insert(op.name).second);
        EXPECT_TRUE(op.has_reference());
        EXPECT_EQ(op.wider_limit == nullptr, op.wider_limit_reason.empty());
        EXPECT_FALSE(op.tolerance_reason.empty());
        EXPECT_TRUE(op.domain.contains(op.inputs.low) && op.domain.contains(op.inputs.high));
        EXPECT_TRUE(std::isfinite(op.inputs.high - op.inputs.low));
        EXPECT_EQ(op.scalars.empty(), op.hard_scalars.empty());
        EXPECT_EQ(std::ranges::all_of(op.scalars, &ScalarSpec::only_if_given), op.other_scalars.empty());
        for (const Scalars& hard : op.hard_scalars) {
            for (std::size_t slot = 0; slot < op.scalars.size(); ++slot) {
                EXPECT_TRUE(op.scalars[slot].allows(hard.at(slot))) << hard.at(slot);
            }
        }
        for (const std::string_view alias : op.aliases) {
            EXPECT_EQ(&find_op(alias), &op) << alias;
        }
    }
    EXPECT_GE(names.size(), 122U);
}

TEST(Catalogue, FindsAnOpByEverySpellingOfItsName) {
    for (const char* name : {"bitwise_not", "Bitwise_Not", "ttnn.bitwise_not", "aten.bitwise_not", "aten::bitwise_not",
                             "aten.bitwise_not.default", "aten.bitwise_not.out", "aten.bitwise_not_",
                             "torch.ops.aten.bitwise_not.default"}) {
        EXPECT_EQ(find_op(name).name, "bitwise_not") << name;
    }
    EXPECT_EQ(find_op("aten.mvlgamma").name, "multigammaln");
    EXPECT_EQ(find_op("aten.fill_.Scalar").name, "fill");
    EXPECT_EQ(find_op("ttl.block.fill").name, "fill");
}

TEST(Catalogue, RefusesWhatIsNoUnaryOp) {
    for (const char* name :
         {"", "aten.", "aten..", "aten._", "ttnn.", "aten.clamp.Tensor", "aten.relu.bogus", "aten.pow"}) {
        EXPECT_THROW(find_op(name), InputError) << name;
    }
    EXPECT_THAT([] { find_op("hardswsh"); }, ThrowsMessage<InputError>(HasSubstr("did you mean 'hardswish'")));
}

TEST(Catalogue, TakesAtensArgumentNames) {
    EXPECT_EQ(params_of("aten.polygamma", R"({"n":3})")[0], 3);
    EXPECT_EQ(params_of("aten.heaviside", R"({"values":2})")[0], 2);
    EXPECT_EQ(params_of("aten.elu", R"({"alpha":2,"scale":1.0,"input_scale":1})")[0], 2);
}

TEST(Catalogue, RefusesAnAtenArgumentThatTtnnCannotHonour) {
    EXPECT_NO_THROW(params_of("aten.mvlgamma", R"({"p":4})"));
    EXPECT_THAT([] { params_of("aten.mvlgamma", R"({"p":3})"); },
                ThrowsMessage<InputError>(HasSubstr("only for p = 4")));
    EXPECT_THROW(params_of("aten.gelu", R"({"approximate":"tanh"})"), InputError);
}

TEST(Catalogue, ClampWithOneBoundHasNoOther) {
    EXPECT_TRUE(same_scalars(params_of("aten.clamp", R"({"min":0})"), {0, kNone}));
    EXPECT_THROW(params_of("clamp", R"({"min":null,"max":null})"), InputError);
}

TEST(Lowering, KeepsTheDtypeAndAddsNoArgument) {
    EXPECT_EQ(lowering_of("clamp", {kNone, -1.5}, DType::kInt32),
              "aten.clamp(x, max=-1.5) -> ttnn.clamp(x, max=-1.5), int32 in and float32 out");
    EXPECT_EQ(lowering_of("bitwise_not", {}, DType::kInt32),
              "aten.bitwise_not(x) -> ttnn.bitwise_not(x), int32 in and out");
    EXPECT_THAT(lowering_of("bitwise_not", {}, DType::kBfloat16), HasSubstr("does not take bfloat16"));
}

TEST(Lowering, RenamesScalarsAndLeavesNoneOut) {
    EXPECT_THAT(lowering_of("polygamma", {2}, DType::kFloat32),
                HasSubstr("aten.polygamma(x, n=2) -> ttnn.polygamma(x, k=2)"));
    EXPECT_THAT(lowering_of("clamp", {kNone, 1.5}, DType::kFloat32), HasSubstr("ttnn.clamp(x, max=1.5)"));
}

}  // namespace
}  // namespace sweep
