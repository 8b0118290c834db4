#include "results/reports/rates.h"

#include <gtest/gtest.h>

namespace sweep {
namespace {

TEST(Rates, OnlyAWholeRateReadsAsAHundredPercent) {
    EXPECT_EQ(format_rate(20'000, 20'000), "100.0%");
    EXPECT_EQ(format_rate(19'999, 20'000), "99.9%");
    EXPECT_EQ(format_rate(2, 3), "66.7%");
    EXPECT_EQ(format_rate(1, 20'000), "0.1%");
    EXPECT_EQ(format_rate(0, 20'000), "0.0%");
    EXPECT_EQ(format_rate(0, 0), "-");
}

TEST(Rates, VectorsWithoutAVerdictStayOutOfTheRate) {
    Counts counts;
    for (const Status status : {Status::kPass, Status::kPass, Status::kFail, Status::kError, Status::kOutOfMemory,
                                Status::kCrash, Status::kTimeout, Status::kInvalid, Status::kNotRun}) {
        counts.add({.status = status});
    }
    EXPECT_EQ(counts.total(), 9);
    EXPECT_EQ(counts.judged(), 7);
    EXPECT_EQ(counts.passed(), 2);
    EXPECT_EQ(counts.failed(), 5);
}

TEST(Rates, AnUnstablePassIsRedAndAnExpectedFailureIsNot) {
    Counts counts;
    counts.add({.status = Status::kFail, .expected = "known"});
    EXPECT_EQ(counts.red, 0);
    counts.add({.status = Status::kPass, .unstable = true});
    EXPECT_EQ(counts.red, 1);
}

}  // namespace
}  // namespace sweep
