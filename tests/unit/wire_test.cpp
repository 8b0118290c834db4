// What passes between the runner and the model's process.
#include "harness/devices/wire.h"

#include <gtest/gtest.h>

#include "sweeps/suites/selection.h"

namespace sweep {
namespace {

TEST(Wire, EveryVectorOfASuiteKeepsItsJson) {
    int count = 0;
    for (const char* suite : {"nightly", "special"}) {
        select_vectors({.ops = {"hardtanh", "logit"}, .suite = suite, .seed = 3}, [&](Vector&& vector) {
            ASSERT_EQ(canonical_json(decode<Vector>(encode(vector))), canonical_json(vector));
            ++count;
        });
    }
    EXPECT_GT(count, 2 * 768);
}

TEST(Wire, AFrameIsTakenOnlyWhenWhole) {
    const std::string sent = frame(encode(Account{.message = "wrong", .costs = {.op_us = 5}})) + frame("");
    std::string stream;
    std::vector<std::string> frames;
    for (const char byte : sent) {
        stream += byte;
        if (std::optional<std::string> whole = take_frame(stream)) {
            frames.push_back(*whole);
        }
    }
    ASSERT_EQ(frames.size(), 2U);
    EXPECT_EQ(decode<Account>(frames[0]).message, "wrong");
    EXPECT_EQ(decode<Account>(frames[0]).costs.op_us, 5);
    EXPECT_THROW(decode<Account>(frames[0].substr(0, 9)), std::out_of_range);
}

}  // namespace
}  // namespace sweep
