// What the recordings leave out. Each case about an op was tried with TT-NN 0.59 on the simulator.
#include "results/rule_book.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "sweeps/vector_json.h"

namespace sweep {
namespace {

std::string broken_rule(const std::string& json, const RuleBook& book = {}) {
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
    EXPECT_EQ(broken_rule(vector, {.runtime = "0.65.0"}), "none");
    EXPECT_EQ(broken_rule(row_major("bitwise_not", "float32", 128, 32), {.runtime = "0.65.0"}), "op-dtype");
}

TEST(Legality, RuntimeRulesComeBeforePolicyRules) {
    const std::string vector = row_major("heaviside", "bfloat16", 4096, 5);
    EXPECT_EQ(broken_rule(vector), "row-major-shard-width");
    EXPECT_EQ(broken_rule(vector, {.allowed = {"row-major-shard-width"}}), "odd-row-bytes");
    EXPECT_EQ(broken_rule(vector, {.allowed = {"row-major-shard-width", "odd-row-bytes"}}), "none");
}

TEST(Legality, TheGridIsHeldAgainstTheChip) {
    const std::string vector = R"({"op":"frac","shape":[256,256],"memory":{"strategy":"BLOCK","grid":{"y":8,"x":8}}})";
    EXPECT_EQ(broken_rule(vector), "none");
    const auto rejection = RuleBook{find_chip("n300")}.check(parse_vector_text(vector));
    ASSERT_TRUE(rejection);
    EXPECT_EQ(rejection->reason, "the grid reaches 8 rows and 8 columns, but n300 has 7 and 8");
}

}  // namespace
}  // namespace sweep
