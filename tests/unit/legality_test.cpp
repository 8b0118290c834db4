// What the recordings leave out. Each case about an op was tried with TT-NN 0.59 on the simulator.
#include "results/conditions/rule_book.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

std::string broken_rule(const std::string& json, const RuleBook& book = {.runtime = "0.59.0"}) {
    const std::optional<Rejection> rejection = book.check(parse_vector_text(json));
    return rejection ? std::string(rejection->rule) : "none";
}

std::string sharding(const char* strategy, int y, int x, int shard_height = 32, const char* orientation = "ROW_MAJOR") {
    return fmt::format(R"({{"strategy":"{}","orientation":"{}","grid":{{"y":{},"x":{}}},"shard_shape":[{},32]}})",
                       strategy, orientation, y, x, shard_height);
}

std::string rule_for_output(const char* op, const std::string& output) {
    return broken_rule(fmt::format(R"({{"op":"{}","shape":[128,32],"memory":{},"output_memory":{}}})", op,
                                   sharding("HEIGHT", 2, 2), output));
}

std::string row_major(const char* op, const char* dtype, int height, int width) {
    return fmt::format(R"({{"op":"{}","dtype":"{}","layout":"ROW_MAJOR","shape":[{},{}],
        "memory":{{"strategy":"HEIGHT","grid":{{"y":2,"x":2}}}}}})",
                       op, dtype, height, width);
}

TEST(Legality, ARowMajorShardsWidthIsCountedInBytes) {
    EXPECT_EQ(broken_rule(row_major("heaviside", "bfloat16", 512, 8)), "none");
    EXPECT_EQ(broken_rule(row_major("heaviside", "bfloat16", 512, 24)), "none");
    EXPECT_EQ(broken_rule(row_major("heaviside", "float32", 1024, 4)), "none");
    EXPECT_EQ(broken_rule(row_major("heaviside", "bfloat16", 1024, 4)), "row-major-shard-width");
}

TEST(Legality, ACompositeOpThatTilizesTakesRowMajorShardsOfWholeTiles) {
    EXPECT_EQ(broken_rule(row_major("hardsigmoid", "bfloat16", 128, 64)), "none");
    EXPECT_EQ(broken_rule(row_major("hardsigmoid", "float32", 16, 512)), "composite-row-major");
    EXPECT_EQ(broken_rule(row_major("heaviside", "float32", 16, 512)), "none");
}

TEST(Legality, OutputConfigsThatTheRuntimeRefusesAreInvalid) {
    EXPECT_EQ(rule_for_output("heaviside", sharding("HEIGHT", 2, 3)), "output-core-count");
    EXPECT_EQ(rule_for_output("heaviside", sharding("BLOCK", 4, 1)), "output-strategy");
    EXPECT_EQ(rule_for_output("heaviside", R"("DRAM")"), "output-strategy");
    EXPECT_EQ(rule_for_output("tril", sharding("HEIGHT", 2, 2, 64)), "output-shard-spec");
    EXPECT_EQ(rule_for_output("tril", sharding("HEIGHT", 2, 3)), "output-shard-spec");
    EXPECT_EQ(rule_for_output("tril", sharding("HEIGHT", 1, 4)), "output-shard-spec");
    EXPECT_EQ(rule_for_output("softshrink", sharding("HEIGHT", 2, 2, 32, "COL_MAJOR")), "output-shard-spec");
    EXPECT_EQ(rule_for_output("trunc", R"("DRAM")"), "output-strategy");
    EXPECT_EQ(rule_for_output("cosh", sharding("HEIGHT", 2, 3)), "output-core-count");
}

TEST(Legality, ClampIsCompositeOnlyWithOneBound) {
    std::string vector = row_major("clamp", "bfloat16", 128, 32);
    EXPECT_EQ(broken_rule(vector), "none");
    EXPECT_EQ(broken_rule(vector.insert(1, R"("params":{"min":0},)")), "composite-row-major");
}

TEST(Legality, OutputConfigsThatTheRuntimeGetsWrongWithoutAWordStayLegal) {
    EXPECT_EQ(rule_for_output("heaviside", sharding("HEIGHT", 2, 2, 32, "COL_MAJOR")), "none");
    EXPECT_EQ(rule_for_output("heaviside", sharding("HEIGHT", 1, 4)), "none");
    EXPECT_EQ(rule_for_output("heaviside", sharding("HEIGHT", 2, 2, 64)), "none");
    EXPECT_EQ(rule_for_output("cosh", sharding("HEIGHT", 1, 4)), "none");
    EXPECT_EQ(rule_for_output("hardswish", sharding("HEIGHT", 2, 3)), "none");
}

TEST(Legality, ANewerRuntimeLosesTheRulesOfOneRelease) {
    const std::string vector = row_major("hardswish", "bfloat16", 128, 32);
    EXPECT_EQ(broken_rule(vector), "composite-row-major");
    EXPECT_EQ(broken_rule(vector, {.runtime = "v0.59.1-rc3"}), "composite-row-major");
    EXPECT_EQ(broken_rule(vector, {.runtime = "0.78.0"}), "none");
    EXPECT_EQ(broken_rule(row_major("bitwise_not", "float32", 128, 32), {.runtime = "0.78.0"}), "op-dtype");
}

TEST(Legality, TheNewestReleaseIsTheDefaultAndTakesOddRowsAndAnyOutput) {
    EXPECT_EQ(broken_rule(row_major("hardswish", "bfloat16", 4096, 5), {}), "none");
    EXPECT_EQ(broken_rule(R"({"op":"frac","shape":[3,5],"memory":"DRAM","layout":"ROW_MAJOR"})", {}), "none");
    const std::string moved = fmt::format(R"({{"op":"heaviside","shape":[128,32],"memory":{},"output_memory":"DRAM"}})",
                                          sharding("HEIGHT", 2, 2));
    EXPECT_EQ(broken_rule(moved, {}), "none");
}

TEST(Legality, DtypesFollowTheRelease) {
    for (const char* op : {"clamp", "relu", "relu6", "relu_max", "relu_min", "signbit", "square"}) {
        const std::string vector = fmt::format(R"({{"op":"{}","shape":[32,32],"memory":"DRAM","dtype":"int32"}})", op);
        EXPECT_EQ(broken_rule(vector), "op-dtype") << op;
        EXPECT_EQ(broken_rule(vector, {}), "none") << op;
    }
    const std::string lgamma = R"({"op":"lgamma","shape":[32,32],"memory":"DRAM","dtype":"bfloat8_b"})";
    EXPECT_EQ(broken_rule(lgamma), "none");
    EXPECT_EQ(RuleBook{}.check(parse_vector_text(lgamma)).value().reason,
              "lgamma does not take bfloat8_b (TT-NN 0.81.1)");
    EXPECT_EQ(broken_rule(lgamma, {.allowed = {"op-dtype-in-release"}}), "none");
}

TEST(Legality, AnOutputGridOfRangesIsCountedByItsCores) {
    const auto ranges = [](int last_x) {
        return fmt::format(R"({{"strategy":"HEIGHT","shard_shape":[32,32],"grid":[
            {{"start":{{"x":0,"y":0}},"end":{{"x":0,"y":1}}}},{{"start":{{"x":2,"y":3}},"end":{{"x":{},"y":3}}}}]}})",
                           last_x);
    };
    EXPECT_EQ(rule_for_output("heaviside", ranges(3)), "none");
    EXPECT_EQ(rule_for_output("heaviside", ranges(4)), "output-core-count");
}

TEST(Legality, RuntimeRulesComeBeforePolicyRules) {
    const std::string vector = row_major("heaviside", "bfloat16", 4096, 5);
    EXPECT_EQ(broken_rule(vector), "row-major-shard-width");
    EXPECT_EQ(broken_rule(vector, {.runtime = "0.59.0", .allowed = {"row-major-shard-width"}}), "odd-row-bytes");
    EXPECT_EQ(broken_rule(vector, {.runtime = "0.59.0", .allowed = {"row-major-shard-width", "odd-row-bytes"}}),
              "none");
}

TEST(Legality, TheGridIsHeldAgainstTheChip) {
    const std::string vector = R"({"op":"frac","shape":[256,256],"memory":{"strategy":"BLOCK","grid":{"y":8,"x":8}}})";
    EXPECT_EQ(broken_rule(vector), "none");
    const auto rejection = RuleBook{find_chip("n300-8x7")}.check(parse_vector_text(vector));
    ASSERT_TRUE(rejection);
    EXPECT_EQ(rejection->reason, "the grid reaches 8 rows and 8 columns, but n300-8x7 has 7 and 8");
}

}  // namespace
}  // namespace sweep
