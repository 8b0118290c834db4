#include "results/store/merge.h"

#include <fmt/core.h>

#include "harness/cli/flags/run_flags.h"
#include "results/reports/rates.h"
#include "results/triage/triage.h"

namespace sweep {
namespace {

class MergeCommand : public Command {
public:
    void declare(Flags& flags) override {
        choice_.declare_database(flags);
        flags.add("PART", files_, "A database written by `sweep run --partition K/N`");
        flags.require("PART");
    }

    ExitStatus run() override {
        const Merged merged = merge_parts(files_, choice_.database);
        fmt::print("merged {} part{} into run {} of {}{}: {} results, {}\n", merged.taken, merged.taken == 1 ? "" : "s",
                   merged.run.number, choice_.database,
                   merged.unchanged > 0 ? fmt::format(", which already had {}", merged.unchanged) : "",
                   with_commas(merged.results), name_of(merged.run.state));
        for (const std::string& gap : merged.gaps) {
            fmt::print("{}\n", gap);
        }
        if (merged.has_log) {
            fmt::print(stderr,
                       "note: another program has {} open, so it keeps its write-ahead log; "
                       "do not use it from another host until a merge has had it alone\n",
                       choice_.database);
        }
        if (merged.taken > 0 && merged.gaps.empty()) {
            Database database = open_database(choice_.database, Access::kWrite);
            store_triage(database, merged.run.number);
        }
        if (merged.gaps.empty()) {
            suggest(choice_.command("report", merged.run));
        }
        return merged.gaps.empty() ? kExitOk : kExitIncomplete;
    }

private:
    RunChoice choice_;
    std::vector<std::string> files_;
};

const Registration<MergeCommand> kMerge({"merge", Activity::kKeeping, "Join the partitions of a run into one run",
                                         "part-1.db part-2.db"});

}  // namespace
}  // namespace sweep
