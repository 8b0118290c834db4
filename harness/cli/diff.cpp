#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "harness/cli/flags/change_flags.h"
#include "harness/cli/flags/run_flags.h"
#include "harness/cli/text/diff_text.h"
#include "harness/investigate/subject.h"
#include "results/compare/diff_report.h"
#include "results/exchange/diff_table.h"
#include "results/store/series.h"
#include "shard_spec/error.h"

namespace sweep {
namespace {

class DiffCommand : public Command {
public:
    void declare(Flags& flags) override {
        constexpr std::int64_t kMost = std::numeric_limits<std::int32_t>::max();
        flags.add("RUN", names_, "The base and the run, as in `sweep diff 1 2`; or the base alone");
        flags.about(Purpose::kRuns)
            .add_run("--base", base_, "The run to compare with; by default the last of its series that shares vectors");
        choice_.declare(flags);
        flags.add("--json", json_, "Every change with its id, as one JSON object");
        flags.add("--markdown", markdown_, "The table of errors and cost, before and after, for a pull request");
        declare_cost_gate(flags, most_cost_percent_);
        flags.add("--fail-on-accuracy-loss", strict_, "Also exit with 1 if any vector is less accurate");
        flags.add("--top", top_, "How many changes of each kind to name", 0, kMost);
    }

    ExitStatus run() override {
        if (json_ && markdown_) {
            throw InputError("give --json or --markdown, not both");
        }
        take_names();
        Database database = open_database(choice_.database);
        const ReadTransaction reading(database);
        const Run run = choice_.find(database);
        const std::optional<Run> base = base_.empty() ? previous_run(database, run) : run_named(database, base_);
        if (base && !same_series(*base, run)) {
            fmt::print(stderr, "note: run {} is of another series, on {}\n", base->number,
                       printable(describe_device(*base)));
        }
        const Diff diff = diff_runs(database, base.value_or(Run{}), run);
        std::vector<NewFailures> groups;
        if (!diff.of(ChangeKind::kNewlyFailing).empty()) {
            groups = group_new_failures(diff, triage(database, run.number));
        }
        const std::string command = fmt::format("sweep diff{} --run {} --markdown",
                                                base ? fmt::format(" --base {}", base->number) : "", run.number);
        fmt::print("{}", json_       ? diff_json(diff, groups, choice_.database) + "\n"
                         : markdown_ ? diff_table(database, diff, command)
                                     : format_diff(diff, groups, choice_.database, top_));
        if (!base_.empty() && diff.compared == 0) {
            std::fflush(stdout);
            fmt::print(stderr,
                       "error: no vector was judged in both run {} and run {}, so there is nothing to compare\n",
                       base.value().number, run.number);
            return kExitNothingToRun;
        }
        if (!json_ && !markdown_) {
            suggest(groups.empty() ? command + database_flag(choice_.database) : choice_.command("triage", run));
        }
        const bool lost_accuracy = strict_ && !diff.of(ChangeKind::kLessAccurate).empty();
        const bool costs_more = most_cost_percent_ && diff.costlier_by_more_than(*most_cost_percent_) > 0;
        return diff.new_unexpected_failures() > 0 || lost_accuracy || costs_more ? kExitFailures : kExitOk;
    }

private:
    void take_names() {
        if (names_.size() > 2 || (!names_.empty() && !base_.empty()) || (names_.size() == 2 && !choice_.name.empty()) ||
            std::ranges::count(names_, "") > 0) {
            throw InputError(
                "name a base and a run once each, as in `sweep diff 1 2`; `sweep compare` takes more runs");
        }
        base_ = names_.empty() ? base_ : names_.front();
        choice_.name = names_.size() < 2 ? choice_.name : names_.back();
    }

    RunChoice choice_;
    std::vector<std::string> names_;
    std::string base_;
    bool json_ = false;
    bool markdown_ = false;
    bool strict_ = false;
    std::optional<double> most_cost_percent_;
    std::int64_t top_ = 5;
};

const Registration<DiffCommand> kDiff({"diff", Activity::kComparing, "Say what changed between two runs", "1 2"});

}  // namespace
}  // namespace sweep
