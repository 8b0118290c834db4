// sweep report: a run's pass rates.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include <algorithm>
#include "harness/cli/flags/run_flags.h"
#include "harness/cli/text/report.h"
#include "results/reports/combinations.h"
#include "results/reports/rates_json.h"
#include "results/store/progress.h"

namespace sweep {
namespace {

class ReportCommand : public Command {
public:
    void declare(Flags& flags) override {
        choice_.declare(flags);
        flags.add("--by", query_.by, "The column of `facts` to group by, such as dtype or strategy");
        flags.add("--where", query_.where, "Count only the results for which this SQL condition holds");
        flags.add("--combinations", combinations_,
                  "List the combinations of forms that were judged, and that were not");
        flags.add("--json", json_, "Write JSON");
    }

    ExitStatus run() override {
        Database database = open_database(choice_.database);
        const Run run = choice_.find(database);
        if (combinations_ && !json_) {
            const auto [judged, unjudged] = combinations_in(database, run.number);
            std::ranges::for_each(unjudged, [](const std::string& one) { fmt::print("not judged  {}\n", one); });
            std::ranges::for_each(judged, [](const std::string& one) { fmt::print("judged      {}\n", one); });
            return kExitOk;
        }
        fmt::print("{}",
                   json_ ? dump_json(report_json(database, run, query_)) + "\n" : format_report(database, run, query_));
        if (!json_) {
            suggest(choice_.command(totals_of(database, run.number).red > 0 ? "triage" : "dashboard --out site", run));
        }
        return kExitOk;
    }

private:
    RunChoice choice_;
    RateQuery query_;
    bool combinations_ = false;
    bool json_ = false;
};

const Registration<ReportCommand> kReport({"report", Activity::kReading, "Show a run's pass rates", "--by dtype"});

}  // namespace
}  // namespace sweep
