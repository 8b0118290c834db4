// A fixture for tests that run once on each SIMD path.
#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cstdint>

namespace sweep {

class EachSimdPath : public testing::TestWithParam<std::int64_t> {
protected:
    void SetUp() override {
        if ((hwy::SupportedTargets() & GetParam()) == 0) {
            GTEST_SKIP() << "this host lacks " << hwy::TargetName(GetParam());
        }
        hwy::SetSupportedTargetsForTest(GetParam());
    }

    void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

}  // namespace sweep
