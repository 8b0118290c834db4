#include "sweeps/releases/release.h"

#include <gmock/gmock.h>

#include "harness/devices/device_options.h"
#include "kernels/ops/catalogue.h"
#include "results/conditions/condition.h"
#include "shard_spec/error.h"

namespace sweep {
namespace {

TEST(Release, AVersionBetweenTwoFilesTakesTheOlder) {
    for (const auto& [runtime, file] : {std::pair{"0.50.0", "0.59.0"},
                                        {"0.9", "0.59.0"},
                                        {"v0.59.1-rc3", "0.59.0"},
                                        {"0.77.9", "0.59.0"},
                                        {"0.78", "0.78.0"},
                                        {"0.79.0.dev12+gabc", "0.79.0"},
                                        {"0.81.0", "0.81.1"}}) {
        EXPECT_EQ(release_for(runtime).version, file) << runtime;
        EXPECT_EQ(release_note(runtime), "") << runtime;
    }
    EXPECT_EQ(&release_for("0.1000.0"), &newest_release());
    EXPECT_EQ(&release_for("1.0"), &newest_release());
}

TEST(Release, ASourceBuildCountsAsTheNewestWithANote) {
    for (const char* runtime : {"0.1.dev1", "0.1.dev1+g1a2b3c", "0.0.0.dev0", "0.0.0", "unknown"}) {
        EXPECT_EQ(&release_for(runtime), &newest_release()) << runtime;
        EXPECT_THAT(release_note(runtime), testing::HasSubstr(runtime));
    }
}

TEST(Release, TheFlagTakesOnlyVersions) {
    for (const char* text : {"0.59", "v0.81.1-rc2", "0.1.dev1"}) {
        EXPECT_NO_THROW(check_runtime_flag(text)) << text;
    }
    for (const char* text : {"banana", "", "81", "0.", "0.x", "-1.2", "0.81 or so"}) {
        EXPECT_THROW(check_runtime_flag(text), InputError) << text;
    }
}

TEST(Release, EveryRuleHasAValidConditionAndReason) {
    const Vector vector{.op = &find_op("relu"), .shape = {{32, 32}}};
    for (const Release& release : releases()) {
        for (const ReleaseRule& rule : release.rules) {
            EXPECT_FALSE(Condition(rule.where, Condition::Scope::kVector).holds(vector)) << rule.where;
            EXPECT_THAT(rule.reason_for(vector), testing::Not(testing::HasSubstr("{")));
        }
    }
}

TEST(Release, ReservedL1DependsOnTheReleaseAndTheChip) {
    EXPECT_EQ(release_for("0.59").limits(find_chip("n150")).usable_l1_bytes(), 1'401'888);
    EXPECT_EQ(release_for("0.81").limits(find_chip("n300")).reserved_l1_bytes, 105'824);
    EXPECT_EQ(release_for("0.81").limits(find_chip("blackhole")).reserved_l1_bytes, 111'744);
}

TEST(Release, AnOpThatIsNoLongerCompositeCostsOneLaunch) {
    const UnaryOp& op = find_op("frac");
    EXPECT_TRUE(release_for("0.59").is_composite(op));
    EXPECT_EQ(release_for("0.59").cost(op), 15);
    EXPECT_FALSE(release_for("0.81").is_composite(op));
    EXPECT_EQ(release_for("0.81").cost(op), 1);
}

TEST(Release, RulesFollowTheTargetUnlessAChipIsGiven) {
    const Target target{.arch = "blackhole", .grid_x = 13, .grid_y = 9, .runtime = "0.80.0"};
    const RuleBook own = rules_for({}, target);
    EXPECT_EQ(std::tuple(own.chip.arch, own.chip.grid_x, own.chip.grid_y), std::tuple("blackhole", 13, 9));
    EXPECT_EQ(own.runtime, "0.80.0");
    const RuleBook given = rules_for({.chip = "n300-8x7", .runtime = "0.59"}, target);
    EXPECT_EQ(given.chip.grid_y, 7);
    EXPECT_EQ(given.runtime, "0.59");
}

}  // namespace
}  // namespace sweep
