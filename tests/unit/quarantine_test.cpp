// Which vectors are held back after repeated crashes.
#include "harness/run/quarantine.h"

#include <gtest/gtest.h>

#include "kernels/ops/catalogue.h"

namespace sweep {
namespace {

Vector vector_of(std::string_view op, std::int64_t tiles_across, DType dtype = DType::kBfloat16) {
    return {.op = &find_op(op), .shape = {{kTileSide, tiles_across * kTileSide}}, .dtype = dtype};
}

const Result kCrash{.status = Status::kCrash, .message = "killed by signal 11"};
const Result kPass{.status = Status::kPass};

TEST(Quarantine, HoldsNothingUntilAFewAreLost) {
    Quarantine quarantine;
    for (std::int64_t tiles = 1; tiles <= 4; ++tiles) {
        EXPECT_FALSE(quarantine.holds(vector_of("frac", 9)));
        quarantine.observe(vector_of("frac", tiles), kCrash);
    }
    EXPECT_NE(quarantine.holds(vector_of("frac", 9)).value().message.find("killed by signal 11"), std::string::npos);
    EXPECT_FALSE(quarantine.holds(vector_of("trunc", 9)));
    EXPECT_FALSE(quarantine.holds(vector_of("frac", 9, DType::kFloat32)));
}

TEST(Quarantine, LeavesOutWhatIsLikeTheSurvivors) {
    Quarantine quarantine;
    for (std::int64_t tiles = 1; tiles <= 4; ++tiles) {
        quarantine.observe(vector_of("frac", tiles), kCrash);
        quarantine.observe(vector_of("frac", 10 + tiles), kPass);
    }
    EXPECT_TRUE(quarantine.holds(vector_of("frac", 2)));
    EXPECT_FALSE(quarantine.holds(vector_of("frac", 20)));
}

TEST(Quarantine, LossesOfBinaryOpsHoldNoUnaryOne) {
    Quarantine quarantine;
    for (const std::string_view op : {"add", "eq", "multiply", "div"}) {
        quarantine.observe(vector_of(op, 1), kCrash);
    }
    EXPECT_TRUE(quarantine.holds(vector_of("subtract", 1)));
    EXPECT_FALSE(quarantine.holds(vector_of("relu", 1)));
}

TEST(Quarantine, WrongValuesCostNoWorkerAndHoldNothing) {
    Quarantine quarantine;
    for (std::int64_t tiles = 1; tiles <= 50; ++tiles) {
        quarantine.observe(vector_of("frac", tiles), {.status = Status::kFail, .message = "wrong"});
    }
    EXPECT_TRUE(quarantine.is_empty());
}

}  // namespace
}  // namespace sweep
