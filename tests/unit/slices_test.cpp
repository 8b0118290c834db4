// The slices of float32, and a value's shortest text.
#include "kernels/inputs/slices.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <set>

#include "kernels/formats/formats.h"
#include "kernels/ops/catalogue.h"
#include "shard_spec/random.h"

namespace sweep {
namespace {

InputSpec slice_numbered(std::int64_t number, std::optional<Interval> range = std::nullopt) {
    return {&find_op("exp"), {}, DType::kFloat32, {Stimulus::Kind::kSlice, range}, static_cast<std::uint64_t>(number)};
}

TEST(Slices, ShareOutEachRunOfNeighbouringValues) {
    Random random(1);
    for (int round = 0; round < 20; ++round) {
        const std::int64_t index = random.below(kSliceElements);
        std::set<std::uint32_t> values;
        for (std::int64_t slice = 0; slice < kSlices; ++slice) {
            values.insert(std::bit_cast<std::uint32_t>(slice_value(slice_numbered(slice), index)));
        }
        EXPECT_EQ(values.size(), kSlices);
        EXPECT_EQ(*values.begin(), index * kSlices);
        EXPECT_EQ(*values.rbegin(), index * kSlices + kSlices - 1);
    }
}

TEST(Slices, OfARangeHoldEveryValueAroundItsCentre) {
    constexpr std::int64_t kCount = 64;
    for (const float centre : {1.0F, -0.3F, std::numeric_limits<float>::max()}) {
        std::set<float> values;
        for (std::int64_t index = 0; index < kCount; ++index) {
            values.insert(slice_value(slice_numbered(0, neighbours_of(centre, kCount)), index));
        }
        EXPECT_EQ(values.size(), kCount);
        EXPECT_TRUE(values.contains(centre) && values.contains(std::nextafter(centre, 0.0F)));
        EXPECT_TRUE(std::isfinite(*values.rbegin()));
    }
}

TEST(ValueText, HasTheDigitsThatTellAValueFromItsNeighbour) {
    EXPECT_EQ(value_text(-5.03125, DType::kBfloat16), "-5.03");
    EXPECT_EQ(value_text(std::nextafter(15.0F, 0.0F), DType::kFloat32), "14.999999");
    Random random(2);
    for (int round = 0; round < 1000; ++round) {
        const auto value = std::bit_cast<float>(static_cast<std::uint32_t>(random.between(0x00800000, 0x7F7FFFFF)));
        EXPECT_EQ(std::strtof(value_text(value, DType::kFloat32).c_str(), nullptr), value);
    }
}

}  // namespace
}  // namespace sweep
