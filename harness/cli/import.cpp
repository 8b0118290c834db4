#include "results/exchange/import.h"

#include <fmt/core.h>

#include "harness/cli/flags/run_flags.h"
#include "results/reports/rates.h"
#include "shard_spec/chip.h"

namespace sweep {
namespace {

class ImportCommand : public Command {
public:
    void declare(Flags& flags) override {
        choice_.declare_database(flags);
        flags.add("FILE", request_.files, "Our JSON Lines, or tt-metal's results or their folder; all make one run");
        flags.require("FILE");
        flags.add("--vectors", request_.vector_files, "tt-metal's exported vectors, which its older results need");
        flags.add("--device", request_.run.device, "The device that ran, in place of what the files say");
        flags.add("--chip", request_.run.chip, "The chip, likewise");
        flags.add("--runtime", request_.run.runtime, "The runtime's version, likewise");
        flags.about(Purpose::kLabels).add("--series", request_.run.series, "The label of the series, likewise");
        flags.about(Purpose::kLabels).add("--night", request_.run.night, "A label for the night");
        flags.about(Purpose::kLabels).add("--tag", request_.run.tags, "A tag for the run; may be repeated");
    }

    ExitStatus run() override {
        if (!request_.run.chip.empty()) {
            request_.run.chip = find_chip(request_.run.chip).name;
        }
        const Run run = import_results(request_, choice_.database);
        fmt::print("imported {} result{} as run {} of {}\n", with_commas(run.planned), run.planned == 1 ? "" : "s",
                   run.number, choice_.database);
        Database database = open_database(choice_.database);
        for (const std::string& note : run_notes(database, run.number)) {
            fmt::print(stderr, "note: {}\n", note);
        }
        suggest(choice_.command("report", run));
        return kExitOk;
    }

private:
    RunChoice choice_;
    ImportRequest request_;
};

const Registration<ImportCommand> kImport({"import", Activity::kKeeping,
                                           "Read results, our own or tt-metal's, as a new run",
                                           "results.jsonl --tag upstream"});

}  // namespace
}  // namespace sweep
