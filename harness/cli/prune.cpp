#include "results/store/prune.h"

#include <fmt/format.h>

#include "harness/cli/flags/run_flags.h"
#include "results/reports/rates.h"
#include "shard_spec/error.h"

namespace sweep {
namespace {

class PruneCommand : public Command {
public:
    void declare(Flags& flags) override {
        constexpr std::int64_t kMost = 1'000'000;
        choice_.declare_database(flags);
        flags.add("--keep", keep_, "Keep the newest N runs of each series", 1, kMost);
        flags.add("--older-than", days_, "Drop only runs that started more than N days ago", 1, kMost);
        flags.add("--dry-run", dry_run_, "Only say which runs would go");
    }

    ExitStatus run() override {
        if (!keep_ && !days_) {
            throw InputError("say which runs are old: --keep N, --older-than DAYS, or both");
        }
        Database database = open_database(choice_.database, dry_run_ ? Access::kRead : Access::kWrite);
        const Pruned pruned =
            dry_run_ ? Pruned{.runs = old_runs(database, keep_, days_)} : drop_old_runs(database, keep_, days_);
        const std::vector<std::int64_t>& runs = pruned.runs;
        fmt::print("{} {} run{}{}{}\n", dry_run_ ? "would drop" : "dropping", runs.size(), runs.size() == 1 ? "" : "s",
                   runs.empty() ? "" : ": ", fmt::join(runs, ", "));
        if (!dry_run_) {
            fmt::print("freed {} results, {} vectors and {} texts\n", with_commas(pruned.results),
                       with_commas(pruned.vectors), with_commas(pruned.texts));
            if (pruned.in_use) {
                fmt::print("a run is still going: it stays, as do unused vectors, and the file keeps its size\n");
            }
        }
        suggest(choice_.command("runs"));
        return kExitOk;
    }

private:
    RunChoice choice_;
    std::optional<std::int64_t> keep_;
    std::optional<std::int64_t> days_;
    bool dry_run_ = false;
};

const Registration<PruneCommand> kPrune({"prune", Activity::kKeeping, "Drop old runs, and free what only they used",
                                         "--keep 30"});

}  // namespace
}  // namespace sweep
