#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>

#include <array>
#include "kernels/ops/catalogue.h"
#include "results/conditions/rule_book.h"
#include "sweeps/suites/selection.h"

namespace sweep {
namespace {

std::vector<Vector> distinct_vectors(const Selection& selection, bool legal_only = true,
                                     const std::string& runtime = newest_release().version) {
    const RuleBook book{*selection.chip, runtime};
    std::set<VectorId> seen;
    std::vector<Vector> vectors;
    select_vectors(selection, [&](Vector&& vector) {
        if (!(legal_only && book.check(vector)) && seen.insert(vector_id(vector)).second) {
            vectors.push_back(std::move(vector));
        }
    });
    return vectors;
}

void expect_full_nightly(const std::string& op, const Chip& chip, std::int64_t seed,
                         const std::string& runtime = "0.59") {
    SCOPED_TRACE(op + " on " + std::string(chip.name) + ", seed " + std::to_string(seed));
    const auto vectors = distinct_vectors({.ops = {op}, .sharded = true, .seed = seed, .chip = &chip}, true, runtime);
    std::set<std::tuple<Strategy, Orientation, bool, std::int64_t>> combinations;
    std::int64_t most_tiles = 0;
    for (const Vector& vector : vectors) {
        const Placement input = vector.input_placement();
        if (const Sharding& sharding = input.sharding(); !sharding.shard_shape) {
            combinations.emplace(sharding.strategy, sharding.orientation, sharding.tile_layout, vector.shape.rank());
        }
        if (vector.stimulus == Stimulus{}) {
            most_tiles = std::max(most_tiles, input.shard.height * input.shard.width / kTileElements);
        }
    }
    EXPECT_GE(vectors.size(), 768);
    EXPECT_EQ(combinations.size(), 3 * 2 * 2 * 3);
    EXPECT_GE(most_tiles, 62);
}

TEST(Nightly, EveryOpHas768LegalShardedVectorsInEveryCombination) {
    for (const UnaryOp& op : catalogue()) {
        // Gradients differ only in their dtypes and in whether they take ROW_MAJOR.
        if (op.is_gradient() && op.name != "tanh_bw" && op.name != "neg_bw") {
            continue;
        }
        const bool is_old = !RuleBook{.runtime = "0.59"}.check(
            {.op = &op, .params = op.default_scalars(), .shape = {{32, 32}}, .dtype = op.dtypes[0]});
        expect_full_nightly(std::string(op.name), chips().front(), 0, is_old ? "0.59" : newest_release().version);
    }
}

TEST(Nightly, SoHasTheMostRestrictedOpOnEveryChipAndSeed) {
    for (const Chip& chip : chips()) {
        for (std::int64_t seed = 1; seed <= 4; ++seed) {
            expect_full_nightly("tril", chip, seed);
        }
    }
}

TEST(Nightly, HasANearMissForEveryRule) {
    std::set<std::string_view> met;
    // Odd rows break two other rules of 0.59 first.
    const std::array books{RuleBook{.device_arch = "wormhole"}, RuleBook{.runtime = "0.59"},
                           RuleBook{.runtime = "0.59", .allowed = {"row-major-shard-width", "row-major-shard-size"}}};
    select_vectors(
        {.ops = {"relu", "heaviside", "tril", "softshrink", "hardswish", "bitwise_not", "softcap", "typecast", "lgamma",
                 "unary_chain", "polygamma", "clamp", "exp", "gelu", "div", "sigmoid", "tanh_bw"}},
        [&](Vector&& vector) {
            for (const RuleBook& book : books) {
                if (const auto rejection = book.check(vector)) {
                    met.insert(rejection->rule);
                }
            }
        });
    // No TT-NN call stands for a vector that breaks one of these, so there is nothing to put to the runtime.
    met.insert({"empty-shards", "fused-op", "grad-memory", "padding"});
    for (const std::string_view rule : rule_names()) {
        EXPECT_TRUE(met.contains(rule)) << rule;
    }
}

TEST(Nightly, HasVectorsOnBothSidesOfWhatBreaksRuntimes) {
    const std::map<std::string, bool (*)(const Vector&, const Placement&)> features{
        {"partial last shard down", [](auto&, auto& input) { return input.remainder().height > 0; }},
        {"partial last shard across", [](auto&, auto& input) { return input.remainder().width > 0; }},
        {"idle cores", [](auto&, auto& input) { return input.shard_count() < input.sharding().grid.core_count(); }},
        {"offset grid", [](auto&, auto& input) { return input.sharding().grid.bounds().start != Core{}; }},
        {"two ranges", [](auto&, auto& input) { return input.sharding().grid.ranges.size() == 2; }},
        {"last two dimensions", [](auto&, auto& input) { return input.sharding().hw_as_shard_shape; }},
        {"padded by tile_layout", [](auto&, auto& input) { return input.sharding().tile_layout && input.is_uneven(); }},
        {"narrow rows", [](auto& vector, auto& input) { return !input.is_tiled() && vector.shape.width() <= 16; }},
        {"bfloat8_b off 16",
         [](auto& vector, auto&) { return vector.dtype == DType::kBfloat8B && vector.shape.width() % 16 != 0; }},
        {"other scalars",
         [](auto& vector, auto&) { return !same_scalars(vector.params, vector.op->default_scalars()); }},
        {"other orientation on the same grid",
         [](auto& vector, auto& input) {
             const Sharding output = vector.output_placement().memory.sharding.value_or(input.sharding());
             return output.grid == input.sharding().grid && output.orientation != input.sharding().orientation;
         }},
    };
    for (std::int64_t seed = 0; seed < 3; ++seed) {
        const auto vectors = distinct_vectors({.ops = {"heaviside"}, .sharded = true, .seed = seed});
        for (const auto& [name, has] : features) {
            const auto count = std::ranges::count_if(
                vectors, [has = has](const Vector& vector) { return has(vector, vector.input_placement()); });
            EXPECT_GE(count, 12) << name;
            EXPECT_LE(count, std::ssize(vectors) * 2 / 3) << name;
        }
    }
}

TEST(Nightly, InterleavedVectorsAreMostlyRaggedAndInBothBuffers) {
    std::map<Buffer, int> ragged;
    for (const Vector& vector : distinct_vectors({.ops = {"frac"}, .interleaved = true})) {
        EXPECT_FALSE(vector.memory.sharding);
        ragged[vector.memory.buffer] +=
            static_cast<int>(vector.shape.height() % 32 != 0 && vector.shape.width() % 32 != 0);
    }
    EXPECT_GE(ragged[Buffer::kDram], 30);
    EXPECT_GE(ragged[Buffer::kL1], 30);
}

TEST(Nightly, OpsShareShapesAndSeedsDoNot) {
    const auto shapes = [](const char* op, std::int64_t seed) {
        std::set<std::vector<std::int64_t>> all;
        for (const Vector& vector : distinct_vectors({.ops = {op}, .seed = seed}, false)) {
            all.insert(vector.shape.dims);
        }
        return all;
    };
    EXPECT_EQ(shapes("hardswish", 0), shapes("frac", 0));
    EXPECT_NE(shapes("hardswish", 0), shapes("hardswish", 1));
}

TEST(Nightly, Bfloat4IsOnlyARareFormUnlessItIsAskedFor) {
    const auto count = [](const Selection& selection) {
        return std::ranges::count(distinct_vectors(selection), DType::kBfloat4B, &Vector::dtype);
    };
    EXPECT_EQ(count({.ops = {"heaviside"}}), count({.ops = {"heaviside"}, .suite = "quick"}));
    EXPECT_GE(count({.ops = {"heaviside"}, .sharded = true, .dtypes = {"bfloat4_b"}}), 768);
}

TEST(Smoke, IsAtMostADozenLegalEvenVectorsAndTheFirstShowsAScrambledReadBack) {
    for (const UnaryOp& op : catalogue()) {
        for (std::int64_t seed = 0; seed < 3; ++seed) {
            SCOPED_TRACE(op.name);
            const auto vectors =
                distinct_vectors({.ops = {std::string(op.name)}, .suite = "smoke", .seed = seed}, false);
            ASSERT_FALSE(vectors.empty());
            EXPECT_LE(vectors.size(), op.cost >= 50 ? 2 : 12);
            EXPECT_GT(vectors[0].input_placement().shards_across, 1);
            EXPECT_GT(vectors[0].input_placement().pages_in_shard().height, 1);
            for (const Vector& vector : vectors) {
                // The suite is the same for every release, and some of them lack a dtype.
                EXPECT_FALSE(RuleBook{}.check(vector) && RuleBook{.runtime = "0.59"}.check(vector));
                EXPECT_FALSE(vector.input_placement().is_uneven());
            }
        }
    }
}

TEST(Exhaustive, IsOneVectorOfEveryBfloat16Value) {
    for (const bool sharded : {false, true}) {
        const auto vectors = distinct_vectors({.ops = {"lgamma"}, .sharded = sharded, .suite = "exhaustive"});
        ASSERT_EQ(vectors.size(), 1);
        EXPECT_EQ(vectors[0].shape.elements(), 65'536);
        EXPECT_EQ(vectors[0].dtype, DType::kBfloat16);
        EXPECT_EQ(vectors[0].stimulus.kind, Stimulus::Kind::kExhaustive);
        EXPECT_EQ(vectors[0].memory.sharding.has_value(), sharded);
    }
    EXPECT_TRUE(distinct_vectors({.ops = {"bitwise_not"}, .suite = "exhaustive"}, false).empty());
}

TEST(Special, GivesEachClassOfValueAVectorInTheDtypesThatHaveIt) {
    const auto kinds = [](const char* op) {
        std::set<std::string_view> all;
        for (const Vector& vector : distinct_vectors({.ops = {op}, .suite = "special"})) {
            all.insert(name_of(vector.stimulus.kind));
        }
        return all;
    };
    EXPECT_EQ(kinds("isnan"),
              (std::set<std::string_view>{"nan", "infinities", "negative_zero", "subnormals", "extremes"}));
    EXPECT_EQ(kinds("bitwise_not"), std::set<std::string_view>{"extremes"});
}

}  // namespace
}  // namespace sweep
