#include "harness/investigate/shrink.h"

#include <gtest/gtest.h>

#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

Vector large_vector() {
    return parse_vector_text(R"({"op": "hardtanh", "shape": [2, 3, 256, 896], "dtype": "float32",
        "memory": {"strategy": "BLOCK", "orientation": "COL_MAJOR", "grid": {"y": 7, "x": 6}}})");
}

Vector shrink_where(const std::function<bool(const Vector&)>& fails, const Vector& start = large_vector()) {
    const RuleBook rules;
    std::vector<Reduction> passes = toward_twin();
    std::ranges::copy(toward_one_tile(), std::back_inserter(passes));
    int calls = 0;
    const std::vector<Vector> steps = shrink_steps(start, passes, rules.chip, [&](const Vector& vector) {
        return !rules.check(vector) && ++calls > 0 && fails(vector);
    });
    EXPECT_LE(calls, 150);
    return steps.back();
}

bool is_scrambled(const Vector& vector) {
    const Placement placement = vector.input_placement();
    return placement.is_sharded() && placement.shards_across > 1 && placement.pages_in_shard().height > 1;
}

TEST(Shrink, TwoShardsAcrossAndTwoPagesDownTakeFourTiles) {
    const Vector small = shrink_where(is_scrambled);
    EXPECT_EQ(small.shape, (Shape{{64, 64}}));
    EXPECT_EQ(small.dtype, DType::kBfloat16);
    EXPECT_EQ(small.memory.sharding.value().grid.core_count(), 2);
}

TEST(Shrink, AFaultOfEveryVectorEndsAtOneInterleavedTile) {
    EXPECT_EQ(canonical_json(shrink_where([](const Vector&) { return true; })),
              canonical_json(parse_vector_text(R"({"op": "hardtanh", "shape": [32, 32], "memory": "DRAM"})")));
}

TEST(Shrink, AnUnevenShardStaysUneven) {
    const Vector start =
        parse_vector_text(R"({"op": "trunc", "shape": [1, 1, 864, 128], "memory": {"strategy": "HEIGHT",
        "orientation": "ROW_MAJOR", "grid": {"y": 2, "x": 4}, "shard_shape": [128, 128]}})");
    const Vector small = shrink_where([](const Vector& vector) { return vector.input_placement().is_uneven(); }, start);
    EXPECT_TRUE(small.input_placement().is_uneven());
    EXPECT_LE(small.shape.elements(), 3 * kTileElements);
}

TEST(Shrink, EachFormOfTheTableIsTakenAwayUnlessTheFaultNeedsIt) {
    const Vector start =
        parse_vector_text(R"({"op": "relu", "shape": [4, 100, 200], "dtype": "float32", "tile": [16, 32],
        "memory": "L1", "output": "preallocated", "sub_core_grids": [{"start": {"x": 0, "y": 0}, "end": {"x": 1, "y": 1}}]})");
    EXPECT_EQ(
        canonical_json(shrink_where([](const Vector& vector) { return vector.tile.height == 16; }, start)),
        canonical_json(parse_vector_text(R"({"op": "relu", "shape": [32, 32], "tile": [16, 32], "memory": "DRAM"})")));
}

TEST(Shrink, ASequenceKeepsOnlyTheVectorsToBlame) {
    std::vector<Vector> earlier(60, large_vector());
    for (std::size_t index = 0; index < earlier.size(); ++index) {
        earlier[index].seed = index + 1;
    }
    const SequenceTest test = [](const std::vector<Vector>& vectors) {
        const auto harm =
            std::ranges::count_if(vectors, [](const Vector& one) { return one.seed == 7 || one.seed == 41; });
        return Result{.status = harm == 2 ? Status::kFail : Status::kPass};
    };
    const Shrunk shrunk = shrink_sequence(test, earlier, large_vector()).value();
    ASSERT_EQ(shrunk.vectors.size(), 3U);
    EXPECT_EQ(shrunk.vectors[0].seed, 7U);
    EXPECT_EQ(shrunk.vectors[1].seed, 41U);
    earlier.resize(30);
    EXPECT_FALSE(shrink_sequence(test, earlier, large_vector()));
}

}  // namespace
}  // namespace sweep
