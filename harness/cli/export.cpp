#include "results/exchange/export.h"
#include "harness/cli/flags/run_flags.h"

#include "results/conditions/run_condition.h"
#include "shard_spec/error.h"

namespace sweep {
namespace {

class ExportCommand : public Command {
public:
    void declare(Flags& flags) override {
        choice_.declare(flags);
        flags.add("--format", format_, "jsonl, csv, junit, markdown (a job summary) or tt-metal");
        flags.add("--where", where_, "Only the results that meet this SQL condition over `facts`");
    }

    ExitStatus run() override {
        const auto format = parse_name<ExportFormat>("format", format_);
        if (!where_.empty() && format == ExportFormat::kMarkdown) {
            throw InputError("--where does not go with --format markdown, which sums up a whole run");
        }
        Database database = open_database(choice_.database);
        const Run run = choice_.find(database);
        if (!where_.empty()) {
            check_run_condition(database, run.number, where_);
        }
        Export{database, run, where_.empty() ? "1" : where_}.write(format);
        return kExitOk;
    }

private:
    RunChoice choice_;
    std::string format_ = "jsonl";
    std::string where_;
};

const Registration<ExportCommand> kExport({"export", Activity::kKeeping,
                                           "Write a run to standard output, for other tools",
                                           "--format junit > results.xml"});

}  // namespace
}  // namespace sweep
