// sweep triage: a run's failures as a short list of causes.
#include "results/triage/triage.h"

#include <fmt/core.h>

#include <span>
#include "harness/cli/flags/run_flags.h"
#include "harness/cli/flags/trial_flags.h"
#include "harness/cli/text/findings_text.h"
#include "results/reports/rates.h"
#include "results/triage/known_entries.h"
#include "results/triage/owners.h"
#include "shard_spec/error.h"

namespace sweep {
namespace {

constexpr std::size_t kMostTriageEntries = 12;

class TriageCommand : public Command {
public:
    void declare(Flags& flags) override {
        choice_.declare(flags);
        flags.add("--json", json_, "Write JSON");
        flags.add("--all", all_, "Cut no list short");
        flags.add("--owners", owners_file_, "A file of SQL conditions and their owners");
        flags.add("--write-known", known_file_, "Add the findings to this file of expected failures, or make it");
        flags.add("--ticket", ticket_, "The ticket of the entries that --write-known adds");
        flags.add("--probe", probe_, "Experiment on what is not confirmed; the flags below choose another device");
        trials_.declare(flags);
    }

    ExitStatus run() override {
        if (known_file_.empty() && !ticket_.empty()) {
            throw InputError("--ticket needs --write-known FILE");
        }
        const Owners owners(owners_file_);
        Database database = open_database(choice_.database, probe_ ? Access::kWrite : Access::kRead);
        const Run run = choice_.find(database);
        Triage sorted = triage(database, run.number);
        if (probe_ && sorted.failures > 0) {
            std::vector<std::string> ops;
            for (const FailureGroup& group : sorted.unexplained) {
                std::ranges::copy(group.ops, std::back_inserter(ops));
            }
            for (const Finding& finding : sorted.findings) {
                std::ranges::copy(finding.ops, std::back_inserter(ops));
            }
            Worker& worker = trials_.open(database, run, ops);
            worker.allowance().set_budget(investigation_budget(trials_.calls(), seconds_taken(database, run)));
            sorted = investigate(database, run, worker, progress_teller(worker));
        }
        owners.assign(database, run.number, sorted);
        if (!known_file_.empty()) {
            const std::size_t added = write_known_entries(known_file_, database, run.number, sorted, ticket_);
            fmt::print(stderr, "{} {} added to {}\n", added, added == 1 ? "entry" : "entries", known_file_);
        }
        const std::vector<WarningGroup> warnings = warnings_of(database, run.number);
        const std::vector<std::string> notes = run_notes(database, run.number);
        if (json_) {
            fmt::print("{}\n", triage_json(sorted, warnings, notes, run, choice_.database));
            return kExitOk;
        }
        print(sorted, run);
        fmt::print("{}{}", warnings.empty() ? "" : "\n",
                   format_warnings(warnings, all_ ? SIZE_MAX : kMostTriageEntries / 3));
        for (const std::string& note : std::span(notes).first(std::min(most(), notes.size()))) {
            fmt::print("\nnote: {}\n", printable(note));
        }
        if (notes.size() > most()) {
            fmt::print("\nand {} more notes\n", notes.size() - most());
        }
        suggest(choice_.command(first_step(sorted), run));
        return kExitOk;
    }

private:
    std::size_t most() const { return all_ ? SIZE_MAX : kMostTriageEntries; }

    void print(const Triage& sorted, const Run& run) const {
        fmt::print("Run {} on {}{}\n", run.number, printable(describe_device(run)),
                   run.state == RunState::kFinished ? "" : ", unfinished");
        if (sorted.probes > 0) {
            fmt::print("The counts include {} probes.\n", with_commas(sorted.probes));
        }
        const std::string text = format_findings(sorted, run, choice_.database, most());
        fmt::print("{}", text.empty() ? fmt::format("No findings: none of {} judged vectors failed.\n",
                                                    with_commas(sorted.judged))
                                      : text);
    }

    RunChoice choice_;
    TrialFlags trials_;
    bool json_ = false;
    bool all_ = false;
    bool probe_ = false;
    std::string owners_file_;
    std::string known_file_;
    std::string ticket_;
};

const Registration<TriageCommand> kTriage({"triage", Activity::kCauses, "Sort a run's failures into causes",
                                           "--write-known known.json"});

}  // namespace
}  // namespace sweep
