#include "shard_spec/generator.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "kernels/ops/catalogue.h"
#include "results/conditions/rule_book.h"
#include "shard_spec/rules.h"
#include "sweeps/suites/coverage_order.h"
#include "sweeps/suites/selection.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

// Calls `check` with specs of every kind but near misses, from recipes of every sort.
void for_any_spec(const std::function<void(const Recipe&, const TensorSpec&, const Chip&)>& check) {
    const auto property = [&](std::uint64_t seed) {
        Random random(seed);
        const Chip chip = random.pick(chips());
        for (std::size_t kind = 0; kind < kNames<SpecKind>.size(); ++kind) {
            Recipe recipe{.kind = static_cast<SpecKind>(kind),
                          .strategy = static_cast<Strategy>(random.below(3)),
                          .orientation = static_cast<Orientation>(random.below(2)),
                          .layout = static_cast<Layout>(random.below(2)),
                          .tile_layout = random.one_in(2),
                          .rank = random.between(2, 5),
                          .form = random.below(100)};
            if (recipe.kind != SpecKind::kNearMiss) {
                for (const TensorSpec& spec : draw_specs(recipe, chip, random)) {
                    check(recipe, spec, chip);
                }
            }
        }
    };
    rc::detail::TestParams params;
    params.seed = 1;
    const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata{}, params);
    EXPECT_TRUE(result.is<rc::detail::SuccessResult>());
}

TEST(Generator, SpecsFollowTheirRecipeAndTiledOnesAreLegal) {
    for_any_spec([](const Recipe& recipe, const TensorSpec& spec, const Chip& chip) {
        EXPECT_EQ(spec.shape.rank(), recipe.rank);
        EXPECT_EQ(spec.layout, recipe.layout);
        const bool impossible = recipe.kind == SpecKind::kTwoRanges && recipe.strategy == Strategy::kBlock;
        if (recipe.layout == Layout::kTile && !impossible) {
            EXPECT_TRUE(meets_tensor_rules({spec.shape, DType::kFloat32, spec.layout, spec.memory}, chip))
                << name_of(recipe.kind) << ' ' << to_string(spec.shape) << ' ' << to_string(spec.memory);
        }
    });
}

TEST(Generator, EveryShardOfALegalSpecHasACoreOfItsOwnAndHoldsData) {
    for_any_spec([](const Recipe& /*recipe*/, const TensorSpec& spec, const Chip& chip) {
        const Placement placement(spec.shape, DType::kBfloat16, spec.layout, spec.memory);
        if (placement.is_sharded() && meets_tensor_rules(placement, chip)) {
            std::set<std::pair<int, int>> cores;
            for (const Core& core : placement.shard_cores()) {
                cores.emplace(core.x, core.y);
            }
            EXPECT_EQ(std::ssize(cores), placement.shard_count());
            EXPECT_EQ(placement.shard_of(spec.shape.elements() - 1), placement.shard_count() - 1);
        }
    });
}

TEST(Generator, CanonicalJsonReadsBackAsTheSameVector) {
    for_any_spec([](const Recipe& /*recipe*/, const TensorSpec& spec, const Chip& /*chip*/) {
        const Vector vector{&find_op("hardtanh"), {-0.1, 1e-7, 0}, spec.shape,        DType::kFloat32,
                            spec.layout,          spec.memory,     spec.output_memory};
        const Vector again = parse_vector_text(canonical_json(vector));
        EXPECT_EQ(again.params, vector.params);
        EXPECT_EQ(again.shape, vector.shape);
        EXPECT_EQ(again.memory, vector.memory);
        EXPECT_EQ(again.output_placement().memory, vector.output_placement().memory);
    });
}

TEST(Random, IsSplitMix64) {
    // The published first outputs for the seed 1234567.
    Random random(1234567);
    EXPECT_EQ(random.next(), 6457827717110365317U);
    EXPECT_EQ(random.next(), 3203168211198807973U);
}

std::vector<Vector> nightly(const char* op, std::int64_t seed = 0) {
    std::vector<Vector> vectors;
    select_vectors({.ops = {op}, .seed = seed}, [&](Vector&& vector) { vectors.push_back(std::move(vector)); });
    return vectors;
}

TEST(CoverageOrder, IsAPermutationThatDependsOnTheSeedAlone) {
    const std::vector<Vector> vectors = nightly("heaviside");
    std::vector<std::size_t> order = coverage_order(vectors, 1);
    EXPECT_EQ(order, coverage_order(vectors, 1));
    EXPECT_NE(order, coverage_order(vectors, 2));
    std::vector<std::size_t> indices(vectors.size());
    std::iota(indices.begin(), indices.end(), 0);
    std::ranges::sort(order);
    EXPECT_EQ(order, indices);
    EXPECT_TRUE(coverage_order({}, 1).empty());
}

TEST(CoverageOrder, MeetsEveryPairWithinItsFirstHalf) {
    const std::vector<Vector> vectors = nightly("heaviside");
    const std::vector<std::size_t> order = coverage_order(vectors, 0);
    std::vector<bool> ran(vectors.size());
    for (std::size_t i = 0; i < order.size() / 2; ++i) {
        ran[order[i]] = true;
    }
    const PairCoverage coverage = pair_coverage(vectors, ran);
    EXPECT_EQ(coverage.covered, coverage.total);
}

// How many vectors of `order` it takes to meet each of the triggers of the model's planted faults that any meets.
std::size_t places_to_meet_faults(const std::vector<Vector>& vectors, const std::vector<std::size_t>& order) {
    std::map<std::size_t, std::size_t> first_places;
    for (std::size_t place = 0; place < order.size(); ++place) {
        const Vector& vector = vectors[order[place]];
        const Placement in = vector.input_placement();
        const Placement out = vector.output_placement();
        const Extent pages = out.pages_in_shard();
        const bool sharded = in.is_sharded() && out.is_sharded();
        const std::array triggers{
            sharded && out.shards_across > 1 && pages.height > 1,
            sharded && in.sharding().grid == out.sharding().grid && in.shard_cores() != out.shard_cores(),
            sharded && out.is_uneven(),
            sharded && pages.height * pages.width % 2 != 0,
            sharded && in.sharding().strategy == Strategy::kBlock &&
                in.sharding().orientation == Orientation::kColMajor,
            vector.dtype == DType::kBfloat8B && vector.shape.width() % 16 != 0,
            vector.layout == Layout::kRowMajor && vector.shape.width() <= 64,
            !same_scalars(vector.params, vector.op->default_scalars())};
        for (std::size_t fault = 0; fault < triggers.size(); ++fault) {
            if (triggers.at(fault)) {
                first_places.try_emplace(fault, place + 1);
            }
        }
        if (first_places.size() == triggers.size()) {
            break;
        }
    }
    return std::ranges::max_element(first_places, {}, [](const auto& entry) { return entry.second; })->second;
}

TEST(CoverageOrder, MeetsThePlantedFaultsInHalfTheVectorsOfARandomOrder) {
    constexpr std::int64_t kSeeds = 15;
    constexpr std::size_t kShuffles = 20;
    std::size_t ordered = 0;
    std::size_t by_chance = 0;
    Random random(0);
    for (std::int64_t seed = 0; seed < kSeeds; ++seed) {
        std::vector<Vector> vectors = nightly("heaviside", seed);
        std::erase_if(vectors, [](const Vector& vector) { return RuleBook{}.check(vector).has_value(); });
        std::vector<std::size_t> order = coverage_order(vectors, seed);
        ordered += places_to_meet_faults(vectors, order);
        for (std::size_t shuffle = 0; shuffle < kShuffles; ++shuffle) {
            random.shuffle(order);
            by_chance += places_to_meet_faults(vectors, order);
        }
    }
    EXPECT_LE(2 * ordered, by_chance / kShuffles);
}

TEST(CoverageOrder, CountsPairsOfTheFactsThatVary) {
    // Two ops by two stimuli: four pairs.
    std::vector<Vector> vectors;
    for (const char* op : {"abs", "neg"}) {
        for (const auto kind : {Stimulus::Kind::kDefault, Stimulus::Kind::kUniform}) {
            vectors.push_back({.op = &find_op(op), .shape = {{32, 32}}, .stimulus = {kind}});
        }
    }
    const PairCoverage coverage = pair_coverage(vectors, {true, false, true, true});
    EXPECT_EQ(coverage.total, 4);
    EXPECT_EQ(coverage.covered, 3);
}

}  // namespace
}  // namespace sweep
