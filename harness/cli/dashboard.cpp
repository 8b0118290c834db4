// sweep dashboard: a static site about a run and the nights before it.
#include "results/dashboard/dashboard.h"

#include <fmt/core.h>

#include "harness/cli/flags/run_flags.h"

namespace sweep {
namespace {

// Each night adds about half a kilobyte to the first page, and a few bytes for each op.
constexpr std::int64_t kMostNights = 1000;

class DashboardCommand : public Command {
public:
    void declare(Flags& flags) override {
        flags.add("--out", folder_, "The folder to write the site into");
        flags.require("--out");
        choice_.declare(flags);
        flags.about(Purpose::kRuns)
            .add_run("--base", base_, "The run to compare with; by default the one that `sweep diff` takes");
        flags.add("--owners", owners_, "A file of SQL conditions and their owners");
        flags.add("--nights", nights_, "How many runs the trends reach back over", 1, kMostNights);
    }

    ExitStatus run() override {
        Database database = open_database(choice_.database);
        // One snapshot, so that the pages agree with each other while a run goes on writing.
        database.exec("BEGIN");
        const Run run = choice_.find(database);
        const DashboardOptions options{.folder = folder_,
                                       .database = choice_.database,
                                       .nights = nights_,
                                       .base = base_.empty() ? std::nullopt : std::optional(run_named(database, base_)),
                                       .owners = owners_};
        const std::string page = write_dashboard(database, run, options).string();
        fmt::print("Wrote the dashboard of run {} to {}\n", run.number, page);
        suggest("xdg-open " + shell_word(page));
        return kExitOk;
    }

private:
    RunChoice choice_;
    std::string folder_;
    std::string owners_;
    std::string base_;
    std::int64_t nights_ = DashboardOptions{}.nights;
};

const Registration<DashboardCommand> kDashboard({"dashboard", Activity::kReading,
                                                 "Write a static site with pass rates, trends and failures",
                                                 "--out site"});

}  // namespace
}  // namespace sweep
