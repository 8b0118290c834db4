// What every op's inputs must be like.
#include "kernels/inputs/stimulus.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "kernels/formats/host_tensor.h"
#include "kernels/ops/catalogue.h"
#include "shard_spec/random.h"

namespace sweep {
namespace {

using Kind = Stimulus::Kind;

std::vector<double> values_of(const InputSpec& spec, std::int64_t count, std::int64_t first = 0) {
    std::vector<std::byte> bytes(count * element_bytes(spec.dtype));
    generate_input(spec, first, count, bytes.data());
    const HostTensor tensor{bytes.data(), spec.dtype, count};
    std::vector<double> values(count);
    for (std::int64_t i = 0; i < count; ++i) {
        values[i] = tensor[i];
    }
    return values;
}

InputSpec spec_of(std::string_view name, DType dtype = DType::kBfloat16, Kind kind = Kind::kDefault) {
    const UnaryOp& op = find_op(name);
    return {&op, op.default_scalars(), dtype, {kind}, 0};
}

TEST(Stimulus, IsMadeOfNormalNumbersAndPlusZeroInsideTheDomain) {
    for (const UnaryOp& op : catalogue()) {
        for (const DType dtype : op.dtypes) {
            const bool special_too = op.non_finite_inputs && !is_block_float(dtype);
            for (const double x : values_of(spec_of(op.name, dtype), 4 * kTileElements)) {
                const bool ordinary = std::isnormal(static_cast<float>(x)) || (x == 0 && !std::signbit(x));
                ASSERT_TRUE(std::isfinite(x) ? ordinary && op.domain.contains(x) : special_too)
                    << op.name << " " << name_of(dtype) << " " << x;
            }
        }
    }
}

TEST(Stimulus, AnElementDependsOnItsIndexAndSeedAlone) {
    Random random(1);
    for (int trial = 0; trial < 200; ++trial) {
        const UnaryOp& op = catalogue()[random.below(std::ssize(catalogue()))];
        InputSpec spec = spec_of(op.name, random.pick(op.dtypes));
        const std::int64_t first = kBlockElements * random.below(100);
        const std::int64_t count = kBlockElements * random.between(4, 100);
        const auto same = [](double left, double right) { return left == right || std::isunordered(left, right); };
        const std::vector<double> part = values_of(spec, count, first);
        const std::vector<double> whole = values_of(spec, first + count);
        ASSERT_TRUE(std::equal(part.begin(), part.end(), whole.begin() + first, same)) << op.name;
        spec.seed = 1;
        ASSERT_FALSE(std::ranges::equal(part, values_of(spec, count, first), same)) << op.name;
    }
}

TEST(Stimulus, IsDenseWhereTheFormulaChanges) {
    // Uniform data from -100 to 100 would put 1% in each of these.
    for (const DType dtype : {DType::kBfloat16, DType::kBfloat8B, DType::kFloat32}) {
        const std::vector<double> values = values_of(spec_of("hardswish", dtype), 16 * kTileElements);
        for (const double knee : {-3.0, 3.0}) {
            EXPECT_GT(std::ranges::count_if(values, [&](double x) { return std::abs(x - knee) < 1; }), 1638);
            EXPECT_GT(std::ranges::count(values, knee), 0);
        }
    }
}

TEST(Stimulus, ThePredicatesMeetBothInfinitiesAndNan) {
    const std::vector<double> values = values_of(spec_of("isfinite"), kTileElements);
    EXPECT_GT(std::ranges::count(values, kInfinity), 0);
    EXPECT_GT(std::ranges::count(values, -kInfinity), 0);
    EXPECT_TRUE(std::ranges::any_of(values, [](double x) { return std::isnan(x); }));
}

TEST(Stimulus, IntegersSpanTheWholeRange) {
    const auto [least, most] = std::ranges::minmax(values_of(spec_of("bitwise_not", DType::kInt32), kTileElements));
    EXPECT_LT(least, -2e9);
    EXPECT_GT(most, 2e9);
    const auto limits = values_of(spec_of("bitwise_not", DType::kInt32, Kind::kExtremes), kTileElements);
    EXPECT_EQ(std::ranges::min(limits), -2147483648.0);
    EXPECT_EQ(std::ranges::max(limits), 2147483647.0);
}

TEST(Stimulus, ExhaustiveHoldsEveryBfloat16Once) {
    std::vector<std::uint16_t> bits(65536);
    generate_input(spec_of("frac", DType::kBfloat16, Kind::kExhaustive), 0, std::ssize(bits),
                   reinterpret_cast<std::byte*>(bits.data()));
    EXPECT_EQ(std::set(bits.begin(), bits.end()).size(), 65536U);
}

}  // namespace
}  // namespace sweep
