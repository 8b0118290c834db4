// sweep report: a run's pass rates.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "harness/cli/command.h"
#include "harness/cli/text/report.h"
#include "results/reports/rates_json.h"

namespace sweep {
namespace {

class ReportCommand : public Command {
public:
    void declare(Flags& flags) override {
        choice_.declare(flags);
        flags.add("--by", query_.by, "The column of `facts` to group by, such as dtype or strategy");
        flags.add("--where", query_.where, "Count only the results for which this SQL condition holds");
        flags.add("--json", json_, "Write JSON");
    }

    ExitStatus run() override {
        Database database = open_database(choice_.database);
        const Run run = find_run(database, choice_.run);
        fmt::print("{}",
                   json_ ? dump_json(report_json(database, run, query_)) + "\n" : format_report(database, run, query_));
        return kExitOk;
    }

private:
    RunChoice choice_;
    RateQuery query_;
    bool json_ = false;
};

const Registration<ReportCommand> kReport("report", "Show a run's pass rates");

}  // namespace
}  // namespace sweep
