#include "results/conditions/condition.h"

#include <gtest/gtest.h>

#include "results/conditions/condition_literals.h"
#include "shard_spec/error.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

Vector some_vector() {
    return parse_vector_text(R"({"op": "frac", "shape": [32, 64], "memory": "DRAM"})");
}

TEST(Condition, KnowsWhatItReads) {
    const Condition condition("RUNTIME > '0.6' AND op != 'arch' /* platform */", Condition::Scope::kVector);
    EXPECT_TRUE(condition.reads("runtime"));
    EXPECT_FALSE(condition.reads("arch"));
    EXPECT_FALSE(condition.reads("platform"));
}

TEST(Condition, DoesNotRememberARandomAnswer) {
    const Condition coin("random() > 0", Condition::Scope::kVector);
    int heads = 0;
    for (int toss = 0; toss < 100; ++toss) {
        heads += coin.holds(some_vector()) ? 1 : 0;
    }
    EXPECT_GT(heads, 0);
    EXPECT_LT(heads, 100);
}

TEST(ConditionList, GivesAllThatHoldAndNamesOneThatFails) {
    ConditionList list(Condition::Scope::kResult);
    for (int number = 0; number < 200; ++number) {
        list.add((number % 2 == 0 ? "width = " : "wrong = ") + std::to_string(number));
    }
    EXPECT_EQ(list.holding(some_vector(), {}, {.wrong = 7}), (std::vector<std::size_t>{7, 64}));
    EXPECT_EQ(list.holding(some_vector(), {}, {.wrong = 199}), (std::vector<std::size_t>{64, 199}));
    list.add("json(op)");
    try {
        list.holding(some_vector());
        FAIL();
    } catch (const InputError& error) {
        EXPECT_NE(std::string(error.what()).find("json(op)"), std::string::npos);
    }
}

TEST(ConditionLiterals, AreFoundInEachFormOfComparison) {
    constexpr auto kOps = std::to_array<std::string_view>({"abs", "frac"});
    EXPECT_EQ(unmatched_literals("OP='a' OR 'b' = op OR op NOT IN ('abs', \"c\") OR op IS NOT 'd' OR op LIKE 'e%' OR "
                                 "[op] GLOB 'F*' OR op = 'ABS'",
                                 "op", kOps),
              (std::vector<std::string>{"a", "b", "c", "d", "e%", "F*", "ABS"}));
    EXPECT_TRUE(
        unmatched_literals("op LIKE 'FR%' AND stage = 'op' AND op = 'ABS' COLLATE NOCASE -- op = 'x'", "op", kOps)
            .empty());
}

}  // namespace
}  // namespace sweep
