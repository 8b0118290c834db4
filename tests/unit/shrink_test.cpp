#include "harness/investigate/shrink.h"

#include <gtest/gtest.h>

#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

Result outcome(bool fails, Status status = Status::kFail) {
    return {.status = fails ? status : Status::kPass};
}

Vector large_vector() {
    return parse_vector_text(R"({"op": "hardtanh", "shape": [2, 3, 256, 896], "dtype": "float32",
        "memory": {"strategy": "BLOCK", "orientation": "COL_MAJOR", "grid": {"y": 7, "x": 6}}})");
}

Vector shrink_where(const std::function<Result(const Vector&)>& device, const Vector& start = large_vector()) {
    const RuleBook rules;
    TrialBudget trials{[&](const Vector& vector) {
                           EXPECT_FALSE(rules.check(vector)) << canonical_json(vector);
                           return device(vector);
                       },
                       [] {}, 150};
    const Shrunk shrunk = shrink_vector(trials, rules, start, device(start));
    EXPECT_FALSE(trials.ran_out);
    return shrunk.vectors.at(0);
}

bool is_scrambled(const Vector& vector) {
    const Placement placement = vector.input_placement();
    return placement.is_sharded() && placement.shards_across > 1 && placement.pages_in_shard().height > 1;
}

TEST(Shrink, TwoShardsAcrossAndTwoPagesDownTakeFourTiles) {
    const Vector small = shrink_where([](const Vector& vector) { return outcome(is_scrambled(vector)); });
    EXPECT_EQ(small.shape, (Shape{{64, 64}}));
    EXPECT_EQ(small.dtype, DType::kBfloat16);
    EXPECT_EQ(small.memory.sharding.value().grid.core_count(), 2);
}

TEST(Shrink, AFaultOfEveryVectorEndsAtOneInterleavedTile) {
    EXPECT_EQ(canonical_json(shrink_where([](const Vector&) { return outcome(true); })),
              canonical_json(parse_vector_text(R"({"op": "hardtanh", "shape": [32, 32], "memory": "DRAM"})")));
}

TEST(Shrink, AnUnevenShardStaysUneven) {
    const Vector start =
        parse_vector_text(R"({"op": "trunc", "shape": [1, 1, 864, 128], "memory": {"strategy": "HEIGHT",
        "orientation": "ROW_MAJOR", "grid": {"y": 2, "x": 4}, "shard_shape": [128, 128]}})");
    const Vector small =
        shrink_where([](const Vector& vector) { return outcome(vector.input_placement().is_uneven()); }, start);
    EXPECT_TRUE(small.input_placement().is_uneven());
    EXPECT_LE(small.shape.elements(), 3 * kTileElements);
}

TEST(Shrink, AnotherKindOfFailureIsNotFollowed) {
    const Vector small = shrink_where([](const Vector& vector) {
        return vector.shape.width() < 128 ? outcome(true, Status::kCrash) : outcome(true);
    });
    EXPECT_EQ(small.shape, (Shape{{32, 128}}));
}

TEST(Shrink, TheBudgetIsKept) {
    int calls = 0;
    TrialBudget trials{[&](const Vector& vector) { return ++calls, outcome(is_scrambled(vector)); }, [] {}, 7};
    const Shrunk shrunk = shrink_vector(trials, {}, large_vector(), outcome(true));
    EXPECT_LE(calls, 7);
    EXPECT_TRUE(trials.ran_out);
    EXPECT_TRUE(is_scrambled(shrunk.vectors.at(0)));
}

TEST(Shrink, ASequenceKeepsOnlyTheVectorsToBlame) {
    std::vector<Vector> earlier(60, large_vector());
    for (std::size_t index = 0; index < earlier.size(); ++index) {
        earlier[index].seed = index + 1;
    }
    int harm = 0;
    TrialBudget trials{[&](const Vector& vector) {
                           harm += vector.seed == 7 || vector.seed == 41 ? 1 : 0;
                           return outcome(vector.seed == 0 && harm == 2);
                       },
                       [&] { harm = 0; }, 2000};
    const Shrunk shrunk = shrink_sequence(trials, earlier, large_vector()).value();
    ASSERT_EQ(shrunk.vectors.size(), 3U);
    EXPECT_EQ(shrunk.vectors[0].seed, 7U);
    EXPECT_EQ(shrunk.vectors[1].seed, 41U);
    earlier.resize(30);
    EXPECT_FALSE(shrink_sequence(trials, earlier, large_vector()));
}

}  // namespace
}  // namespace sweep
