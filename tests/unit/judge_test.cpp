// The judge, against arithmetic done by hand and a plain Pearson's r.
#include "kernels/judge/judge.h"

#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <numeric>

#include "kernels/formats/formats.h"
#include "kernels/judge/other_answers.h"
#include "kernels/ops/catalogue.h"
#include "shard_spec/random.h"

namespace sweep {
namespace {

constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
constexpr float kInf = std::numeric_limits<float>::infinity();

// An op's input and reference, and an output that starts out right.
class JudgedCall {
public:
    JudgedCall(std::string_view name, DType dtype, std::int64_t elements, Stimulus stimulus = {})
        : op_(find_op(name)),
          expected(oracle_.expect({&op_, op_.default_scalars(), dtype, stimulus, 0}, {{1, elements}})),
          output(elements) {
        std::memcpy(output.data(), expected.want.data, expected.want.bytes());
    }

    Judgement judged() {
        const DType dtype = expected.input.dtype;
        bytes_.resize(expected.input.bytes());
        pack_elements(dtype, output.data(), std::ssize(output), bytes_.data());
        unpack_elements(dtype, bytes_.data(), std::ssize(output), output.data());
        return judge(expected, {bytes_.data(), dtype, std::ssize(output)}, op_.tolerance_for(dtype));
    }

    long double pearson() const {
        const auto count = static_cast<long double>(output.size());
        const long double got_mean = std::accumulate(output.begin(), output.end(), 0.0L) / count;
        long double want_mean = 0;
        for (std::int64_t i = 0; i < std::ssize(output); ++i) {
            want_mean += expected.want[i] / count;
        }
        std::array<long double, 3> sums{};
        for (std::int64_t i = 0; i < std::ssize(output); ++i) {
            const long double got = output[i] - got_mean;
            const long double want = expected.want[i] - want_mean;
            sums = {sums[0] + got * want, sums[1] + got * got, sums[2] + want * want};
        }
        return sums[0] / std::sqrt(sums[1] * sums[2]);
    }

private:
    const UnaryOp& op_;
    Oracle oracle_;
    std::vector<std::byte> bytes_;

public:
    Expected expected;
    std::vector<float> output;
};

TEST(Judge, FindsOneWrongElementWhereverItIs) {
    Random random(2);
    for (int round = 0; round < 150; ++round) {
        const DType dtype = random.pick(std::array{DType::kBfloat16, DType::kBfloat8B, DType::kFloat32});
        JudgedCall trial("hardswish", dtype, random.between(2, 9000));
        ASSERT_EQ(trial.judged().wrong, 0);
        const std::int64_t index = random.one_in(3) ? std::ssize(trial.output) - 1 : random.below(trial.output.size());
        trial.output[index] = random.pick(std::array{kNan, kInf, -kInf, 500.0F, -20.0F});
        const Judgement judgement = trial.judged();
        ASSERT_EQ(judgement.wrong, 1);
        ASSERT_EQ(judgement.worst, index);
        ASSERT_EQ(judgement.wrong_non_finite, std::isfinite(trial.output[index]) ? 0 : 1);
    }
}

OtherAnswers others_of(std::string_view name, Stimulus::Kind kind, const PlatformTraits& traits = {}) {
    const UnaryOp& op = find_op(name);
    return {{&op, op.default_scalars(), DType::kBfloat16, {kind}, 0}, traits};
}

TEST(OtherAnswers, HoldTheLimitAtAnInfinityOnlyWhereThereIsOne) {
    const auto is_number = [](double answer) { return !std::isnan(answer); };
    for (const auto& [name, limit] : {std::pair{"hardswish", 0}, {"gelu", 0}, {"silu", 0}, {"softsign", -1}}) {
        EXPECT_EQ(others_of(name, Stimulus::Kind::kExhaustive).to(-kInf, kNan).back(), limit) << name;
    }
    for (const char* name : {"sin", "frac", "fmod", "log"}) {
        EXPECT_TRUE(std::ranges::none_of(others_of(name, Stimulus::Kind::kExhaustive).to(-kInf, kNan), is_number))
            << name;
    }
}

TEST(OtherAnswers, AnInfinityOutsideTheDomainIsJudgedOnlyAmongSpecialValues) {
    EXPECT_TRUE(others_of("i1", Stimulus::Kind::kExhaustive).takes_any(kInf));
    EXPECT_TRUE(others_of("i1", Stimulus::Kind::kExhaustive, {.nan = kInf}).takes_any(kNan));
    EXPECT_FALSE(others_of("i1", Stimulus::Kind::kExhaustive).takes_any(kNan));
    EXPECT_FALSE(others_of("i1", Stimulus::Kind::kInfinities).takes_any(kInf));
    EXPECT_FALSE(others_of("log", Stimulus::Kind::kExhaustive).takes_any(kInf));
}

TEST(OtherAnswers, RoundMayGoEitherWayOnlyWithinFloat32OfATie) {
    const OtherAnswers others({&find_op("round"), {-6}, DType::kFloat32, {Stimulus::Kind::kMagnitudes}, 0}, {});
    // In millions this is 679,696.53, where float32 has steps of 0.0625.
    EXPECT_NEAR(others.to(679696531456, 679697e6).back(), 679696e6, 1e5);
    EXPECT_NEAR(others.to(679696793600, 679697e6).back(), 679697e6, 1e5);
}

TEST(OtherAnswers, AFlushedInputHasEveryAnswerThatZeroHas) {
    // With both bounds at 0, either slope is right at 0, and only 0 is right beside it.
    const InputSpec spec{&find_op("clamp_bw"), {0, 0}, DType::kBfloat16, {Stimulus::Kind::kExhaustive}, 0};
    const auto has_slope = [&](const PlatformTraits& traits) {
        return std::ranges::any_of(OtherAnswers(spec, traits).to(0x1p-130, 0), [](double one) { return one != 0; });
    };
    EXPECT_TRUE(has_slope({.flushes_subnormals = true}));
    EXPECT_FALSE(has_slope({}));
}

TEST(Judge, PccIsPearsonsR) {
    Random random(3);
    for (int round = 0; round < 60; ++round) {
        JudgedCall trial("hardswish", random.one_in(2) ? DType::kBfloat16 : DType::kFloat32, random.between(500, 9000));
        const double noise = random.pick(std::array{0.0, 1e-6, 1e-3, 0.1});
        for (float& value : trial.output) {
            value += static_cast<float>(noise * static_cast<double>(random.between(-500, 500)));
        }
        const double pcc = trial.judged().pcc.value();
        ASSERT_NEAR(pcc, trial.pearson(), 1e-12 + (1 - pcc) * 1e-3);
    }
}

TEST(Judge, PccOfAConstantIsUndefined) {
    JudgedCall trial("isfinite", DType::kBfloat16, kTileElements);
    std::ranges::fill(trial.output, 1.0F);
    EXPECT_EQ(trial.judged().pcc, std::nullopt);
    EXPECT_GT(trial.judged().wrong, 0);
    EXPECT_EQ(JudgedCall("fill", DType::kBfloat16, kTileElements).judged().pcc, std::nullopt);
}

TEST(Judge, AnExactOpMayNotBeOneStepOff) {
    JudgedCall trial("trunc", DType::kBfloat16, 64, {Stimulus::Kind::kUniform, Interval{65, 100}});
    trial.output[7] += 0.5F;  // One ULP, from 64 to 128.
    const Judgement judgement = trial.judged();
    EXPECT_EQ(judgement.wrong, 1);
    EXPECT_EQ(judgement.max_abs_error, 0.5);
    EXPECT_EQ(judgement.max_ulp_error, 1);
}

TEST(Judge, ABlockFloatMayBeTwoStepsOfItsBlockOff) {
    JudgedCall trial("trunc", DType::kBfloat8B, 64, {Stimulus::Kind::kUniform, Interval{65, 100}});
    trial.output[7] += 2;  // A step is 1 where the block's largest lies from 64 to 128.
    EXPECT_EQ(trial.judged().wrong, 0);
    trial.output[7] += 1;
    EXPECT_EQ(trial.judged().wrong, 1);
}

TEST(Judge, Int32IsComparedBitForBit) {
    JudgedCall trial("bitwise_not", DType::kInt32, kTileElements);
    EXPECT_EQ(std::bit_cast<std::int32_t>(trial.output[5]), ~static_cast<std::int32_t>(trial.expected.input[5]));
    EXPECT_EQ(trial.judged().wrong, 0);
    for (float& bits : trial.output) {
        bits = std::bit_cast<float>(std::bit_cast<std::int32_t>(bits) ^ 1);
    }
    EXPECT_EQ(trial.judged().wrong, kTileElements);
}

TEST(Judge, AnInfinityOfTheOtherSignIsWrong) {
    JudgedCall trial("identity", DType::kBfloat16, kTileElements, {Stimulus::Kind::kInfinities});
    EXPECT_EQ(trial.judged().wrong, 0);
    const auto count = std::ranges::count(trial.output, kInf);
    std::ranges::replace(trial.output, kInf, -kInf);
    EXPECT_GT(count, 0);
    EXPECT_EQ(trial.judged().wrong, count);
}

TEST(Judge, TruncationIsWithinToleranceButOneSided) {
    JudgedCall trial("hardswish", DType::kBfloat16, 8 * kTileElements);
    std::vector<float> truncated = trial.output;
    for (float& value : truncated) {
        value = std::bit_cast<float>(std::bit_cast<std::uint32_t>(value) & 0xFFFF0000U);
    }
    EXPECT_FALSE(trial.judged().rounds_to_one_side());
    trial.output = truncated;
    EXPECT_EQ(trial.judged().wrong, 0);
    EXPECT_TRUE(trial.judged().rounds_to_one_side());
}

TEST(Oracle, DataThatAConstantOrACopyWouldPassIsWeak) {
    const auto weak = [](std::string_view op, Interval range) {
        return JudgedCall(op, DType::kBfloat16, kTileElements, {Stimulus::Kind::kUniform, range}).expected.weak;
    };
    EXPECT_TRUE(weak("hardswish", {-100, -4}));
    EXPECT_TRUE(weak("hardswish", {4, 100}));
    EXPECT_FALSE(weak("hardswish", {-4, 4}));
    EXPECT_TRUE(JudgedCall("isnan", DType::kBfloat8B, kTileElements).expected.weak);
}

TEST(Judge, AnEarlierOutputNeverChangesAJudgement) {
    const auto figures = [](const Judgement& judged) {
        return std::tuple(judged.wrong, judged.worst, judged.pcc, judged.max_abs_error, judged.max_ulp_error);
    };
    constexpr std::int64_t kElements = 40'000;
    Random random(3);
    JudgedCall seasoned("hardswish", DType::kBfloat16, kElements);
    for (int round = 0; round < 30; ++round) {
        JudgedCall fresh("hardswish", DType::kBfloat16, kElements);
        // Right, off by a step that the tolerance allows, or wrong.
        float& element = fresh.output.at(round == 4 ? 0 : random.below(kElements));
        element = std::array{element, element * 1.004F, element + 50}.at(round % 3);
        seasoned.output = fresh.output;
        const Judgement judged = seasoned.judged();
        EXPECT_EQ(figures(judged), figures(fresh.judged())) << round;
        EXPECT_EQ(judged.wrong > 0, round % 3 == 2) << round;
    }
}

TEST(Judge, AnOutputClearedUnderALooseToleranceIsJudgedAnewUnderATightOne) {
    JudgedCall trial("hardswish", DType::kFloat32, 8192);
    trial.output.at(5000) += 1;
    const HostTensor got{reinterpret_cast<const std::byte*>(trial.output.data()), DType::kFloat32, 8192};
    EXPECT_EQ(judge(trial.expected, got, {.absolute = 2}).wrong, 0);
    EXPECT_EQ(judge(trial.expected, got, {.absolute = 0.5}).wrong, 1);
}

}  // namespace
}  // namespace sweep
