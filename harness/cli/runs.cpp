// sweep runs: the stored runs, by the names that other commands take.
#include "results/store/runs.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "harness/cli/flags/run_flags.h"
#include "harness/cli/text/columns.h"
#include "results/reports/rates_json.h"
#include "results/reports/wording.h"
#include "results/store/progress.h"

namespace sweep {
namespace {

class RunsCommand final : public Command {
    void declare(Flags& flags) override {
        flags.add("--json", json_, "Write JSON");
        choice_.declare_database(flags);
    }

    ExitStatus run() override {
        Database database = open_database(choice_.database);
        const ReadTransaction reading(database);
        const std::vector<Run> runs = all_runs(database);
        Json list = Json::array();
        std::vector<std::vector<std::string>> rows{{"run", "started", "night", "tags", "state", "judged", "red", "on"}};
        for (const Run& run : runs) {
            const RunTotals totals = totals_of(database, run.number);
            list.push_back(run_json(run));
            list.back().update({{"judged", totals.judged}, {"red", totals.red}});
            rows.push_back({std::to_string(run.number), printable(run.started_at), printable(run.night),
                            printable(fmt::format("{}", fmt::join(run.tags, ", "))), std::string(name_of(run.state)),
                            with_commas(totals.judged), with_commas(totals.red), printable(describe_device(run))});
        }
        if (json_) {
            fmt::print("{}\n", dump_json(list));
        } else if (runs.empty()) {
            fmt::print("{} holds no run.\n", printable(choice_.database));
        } else {
            fmt::print("{}", format_columns(rows, "><<<<>><"));
            suggest(choice_.command("report", runs.back()));
        }
        return kExitOk;
    }

    RunChoice choice_;
    bool json_ = false;
};

const Registration<RunsCommand> kRuns({"runs", Activity::kReading, "List the stored runs", "--db night.db"});

}  // namespace
}  // namespace sweep
