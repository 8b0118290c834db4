#include "kernels/judge/damage.h"

#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <random>

namespace sweep {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// A float32 tensor in four block shards of 32x32, under an op that doubles.
class DamageTest : public testing::Test {
protected:
    void make(std::int64_t height, std::int64_t width) {
        const Sharding sharding{.strategy = Strategy::kBlock, .grid = Grid::rectangle(2, 2), .shard_shape = {{32, 32}}};
        placement_ = {{{height, width}}, DType::kFloat32, Layout::kTile, Memory::sharded(sharding)};
        std::mt19937 random(1);
        input_.resize(height * width);
        for (float& value : input_) {
            value = static_cast<float>(random() % 20'000) / 100 - 100.005F;
        }
    }

    void SetUp() override { make(64, 64); }

    float right(std::int64_t row, std::int64_t column) const {
        return 2 * input_[row * placement_.shape.width() + column];
    }

    Damage describe(const std::function<float(std::int64_t row, std::int64_t column, float right)>& answer) const {
        std::vector<float> want;
        std::vector<float> got;
        std::vector<std::uint8_t> marks;
        for (std::int64_t index = 0, width = placement_.shape.width(); index < std::ssize(input_); ++index) {
            want.push_back(2 * input_[index]);
            got.push_back(answer(index / width, index % width, want.back()));
            marks.push_back(got.back() == want.back() ? MarkedOutput::kRight : MarkedOutput::kWrong);
        }
        const auto view = [](const std::vector<float>& values) {
            return HostTensor{std::as_bytes(std::span(values)).data(), DType::kFloat32, std::ssize(values)};
        };
        return describe_damage({placement_, view(input_), view(got), view(want), marks});
    }

    Placement placement_{{{1}}, DType::kFloat32, Layout::kTile, {}};
    std::vector<float> input_;
};

TEST_F(DamageTest, SwappedShardsAreTracedToTheirCores) {
    const Damage damage = describe(
        [&](auto row, auto column, float) { return right(column / 32 * 32 + row % 32, row / 32 * 32 + column % 32); });
    EXPECT_EQ(damage.pattern, "misplaced");
    EXPECT_THAT(damage.words, HasSubstr("core (1,0) got shard 2 for 1, core (0,1) got shard 1 for 2"));
    EXPECT_THAT(damage.cores, ElementsAre(Core{1, 0}, Core{0, 1}));
}

TEST_F(DamageTest, ATransposedOutputIsMisplacedButNoShardIsTraced) {
    EXPECT_EQ(describe([&](auto row, auto column, float) { return right(column, row); }).words,
              "right values in wrong places");
}

TEST_F(DamageTest, ANegatedOutputIsNotTakenForAShuffle) {
    EXPECT_EQ(describe([](auto, auto, float right) { return -right; }).pattern, "scaled");
}

TEST_F(DamageTest, AZeroedShardNamesItsCore) {
    const Damage damage =
        describe([](auto row, auto column, float right) { return row < 32 && column >= 32 ? 0 : right; });
    EXPECT_EQ(damage.pattern, "whole-shards");
    EXPECT_EQ(damage.words, "1 of 4 shards, on core (1,0): always 0");
}

TEST_F(DamageTest, PoisonInThePartialShardsIsUnwritten) {
    make(40, 64);
    const Damage damage =
        describe([](auto row, auto, float right) { return row >= 32 ? std::bit_cast<float>(0x7B7B7B7BU) : right; });
    EXPECT_EQ(damage.pattern, "unwritten");
    EXPECT_THAT(damage.words, HasSubstr("the last 8 rows"));
}

TEST_F(DamageTest, EdgesAreToldFromPadding) {
    EXPECT_EQ(describe([](auto row, auto, float right) { return row >= 61 ? 1 : right; }).words,
              "the last 3 rows: always 1");
    EXPECT_EQ(describe([](auto, auto column, float right) { return column == 63 ? 1 : right; }).pattern,
              "last-columns");
    make(64, 56);
    EXPECT_EQ(describe([](auto, auto column, float right) { return column >= 48 ? 0 : right; }).pattern, "padding");
}

TEST_F(DamageTest, AStretchOfInputsIsAnInterval) {
    const Damage damage = describe([](auto, auto, float right) { return right > 20 && right < 60 ? 0 : right; });
    EXPECT_EQ(damage.pattern, "input-interval");
    ASSERT_EQ(damage.intervals.size(), 1U);
    EXPECT_NEAR(damage.intervals[0].low, 10, 0.3);
    EXPECT_NEAR(damage.intervals[0].high, 30, 0.3);
}

TEST_F(DamageTest, SpecialInputsAreClasses) {
    for (std::size_t index = 0; index < input_.size(); index += 7) {
        input_[index] = index % 2 == 0 ? std::nanf("") : -std::numeric_limits<float>::infinity();
    }
    const Damage damage = describe([](auto, auto, float right) { return std::isfinite(right) ? right : 0; });
    EXPECT_EQ(damage.pattern, "input-class");
    EXPECT_THAT(damage.classes, ElementsAre("nan", "-inf"));
}

TEST_F(DamageTest, OnlyLargeInputsAreLargeMagnitudes) {
    for (std::size_t index = 0; index < input_.size(); index += 3) {
        input_[index] *= 1e10F;
    }
    EXPECT_EQ(describe([](auto, auto, float right) { return std::abs(right) > 1e7 ? right * 1.001F : right; }).pattern,
              "large-magnitudes");
}

TEST_F(DamageTest, AConstantAndAFewStraysAreNotForcedIntoAPattern) {
    EXPECT_EQ(describe([](auto, auto, float) { return 0.0F; }).words, "the whole output is 0");
    const Damage strays = describe(
        [](auto row, auto column, float right) { return (row * 64 + column) % 97 == 0 ? right + 999 : right; });
    EXPECT_EQ(strays.pattern, "scattered");
    EXPECT_TRUE(strays.intervals.empty());
}

}  // namespace
}  // namespace sweep
