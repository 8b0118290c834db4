#include "results/store/live_run.h"

#include <gtest/gtest.h>

#include <cstdlib>

#include "results/store/prune.h"

namespace sweep {
namespace {

class LiveRunTest : public testing::Test {
protected:
    static std::filesystem::path new_folder() {
        std::string name = testing::TempDir() + "live-run-XXXXXX";
        return mkdtemp(name.data());
    }

    void TearDown() override {
        set_stop_check(nullptr);
        std::filesystem::remove_all(folder);
    }

    sweep::Run add_run(int partition_count = 1) {
        sweep::Run run{.device = "model", .partition_count = partition_count};
        create_run(database, run);
        return run;
    }

    std::filesystem::path folder = new_folder();
    Database database = open_database(folder / "sweep.db", Access::kCreate);
};

TEST_F(LiveRunTest, PruneSparesARunOnlyWhileItIsHeld) {
    const sweep::Run first = add_run();
    add_run();
    {
        const LiveRun held(database, first);
        EXPECT_TRUE(is_live(database, first));
        EXPECT_TRUE(drop_old_runs(database, 1, std::nullopt).runs.empty());
    }
    EXPECT_FALSE(is_live(database, first));
    EXPECT_EQ(drop_old_runs(database, 1, std::nullopt).runs, std::vector{first.number});
}

TEST_F(LiveRunTest, APartTakesTheWriteAheadLogFromItsFile) {
    database.exec("PRAGMA journal_mode = WAL");
    const LiveRun held(database, add_run(2));
    EXPECT_EQ(database.execAndGet("PRAGMA journal_mode").getString(), "delete");
}

TEST_F(LiveRunTest, AWaitForTheLockEndsOnRequest) {
    Database other = open_database(folder / "sweep.db", Access::kWrite);
    const WriteTransaction holding(other);
    set_stop_check([] { return true; });
    EXPECT_THROW(WriteTransaction{database}, SQLite::Exception);
}

}  // namespace
}  // namespace sweep
