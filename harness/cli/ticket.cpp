// sweep ticket: a finding as Markdown that can be pasted into a bug report.
#include <fmt/format.h>

#include <algorithm>

#include "harness/cli/flags/run_flags.h"
#include "harness/cli/flags/trial_flags.h"
#include "harness/cli/text/core_picture.h"
#include "harness/investigate/shrink.h"
#include "harness/investigate/ticket.h"
#include "results/triage/failure.h"

namespace sweep {
namespace {

class TicketCommand final : public Command {
    void declare(Flags& flags) override {
        flags.add("FINDING", name_,
                  "Its id or its number in `sweep triage`, or the id of one of its vectors; by default the first");
        choice_.declare(flags);
        flags.add("--no-device", no_device_, "Use what is stored: neither probe, nor shrink, nor run the script");
        flags.add("--no-watcher", no_watcher_,
                  "Leave out the call with TT-NN's watcher, which compiles its kernels anew");
        flags_.declare(flags);
    }

    ExitStatus run() override {
        Database database = open_database(choice_.database, no_device_ ? Access::kRead : Access::kWrite);
        const Run run = choice_.find(database);
        const Triage sorted = triage(database, run.number);
        if (sorted.failures == 0) {
            fmt::print(stderr, "error: run {} has no failure\n", run.number);
            return kExitNothingToRun;
        }
        Subject subject = find_subject(database, example_in(sorted), run.number);
        std::optional<Finding> finding = finding_with(sorted, subject.stored.key);
        const std::vector<Vector> no_earlier;
        Ticket ticket{{subject, no_earlier}};
        if (!no_device_) {
            try_on_device(database, subject, finding, ticket);
        }
        ticket.finding = finding ? &*finding : nullptr;
        ticket.core_picture = draw_damage(subject);
        fmt::print("{}", ticket_text(ticket));
        return kExitOk;
    }

    // Confirms the condition, shrinks the subject, and runs the script.
    void try_on_device(Database& database, Subject& subject, std::optional<Finding>& finding, Ticket& ticket) {
        constexpr double kSecondsToShrink = 60;
        const Run run = subject.run;
        Worker& worker = flags_.open(database, run, {std::string(subject.vector.op->name)});
        ticket.plan.criteria = worker.options().criteria;
        subject.vector = runnable_vector(subject.stored.json);
        const std::optional<Rejection> skip = worker.allowance().skip_of(subject.vector);
        const std::string why = skip ? "it is to be skipped: " + printable(skip->reason)
                                     : worker.why_held_back(subject.result.value_or(Result{}), run.platform);
        if (!why.empty()) {
            fmt::print(stderr, "warning: the ticket has only the stored result, since {}\n", why);
            return;
        }
        worker.allowance().set_budget(investigation_budget(flags_.calls(), 0));
        if (!finding || finding->standing == Standing::kGuess) {
            finding = finding_with(investigate(database, run, worker, progress_teller(worker), subject.stored.key),
                                   subject.stored.key);
        }
        if (!flags_.calls()) {
            worker.allowance().set_budget(
                {.deadline = in_seconds(kSecondsToShrink), .hangs = worker.allowance().budget().hangs});
        }
        shrink(database, worker, finding ? finding->condition : "1", subject);
        if (worker.options().device == "model") {
            return;
        }
        // The watcher builds other code, so what comes of its call is only told, and changes no verdict.
        try {
            ticket.script_run = worker.run_script(subject.vector, inline_script(ticket.plan));
            if (!no_watcher_) {
                ticket.watched = flags_.watch(subject.vector);
            }
        } catch (const MachineError& error) {
            fmt::print(stderr, "warning: the ticket's last calls could not be made: {}\n", printable(error.what()));
        }
    }

    std::string example_in(const Triage& sorted) const {
        for (std::size_t number = 1; const Finding& finding : sorted.findings) {
            if (name_.empty() || name_ == std::to_string(number++) || equal_ignoring_case(name_, finding.id)) {
                return finding.example;
            }
        }
        constexpr std::size_t kShortestVectorId = 4;
        if (!name_.empty() && (name_.size() < kShortestVectorId || name_[1] == '-')) {
            throw InputError(fmt::format("the run has no finding {}; `sweep triage` lists them", quote(name_)));
        }
        return name_.empty() ? sorted.unexplained.at(0).example : name_;
    }

    static std::optional<Finding> finding_with(const Triage& sorted, VectorKey key) {
        const auto found = std::ranges::find_if(
            sorted.findings, [&](const Finding& one) { return std::ranges::binary_search(one.members, key); });
        return found == sorted.findings.end() ? std::nullopt : std::optional(*found);
    }

    // A smaller vector outside the condition would show another fault.
    static void shrink(Database& database, Worker& worker, const std::string& condition, Subject& subject) {
        // The script of such a vector already holds one input alone.
        if (tries_values(subject.vector.stimulus) && twin_fails_too(subject.result.value_or(Result{}).blame)) {
            return;
        }
        const Result alone = worker.try_afresh({subject.vector});
        if (!is_failure(alone.status)) {
            fmt::print(stderr, "warning: {}, so the ticket has the stored result\n",
                       alone.not_run_cause == NotRunCause::kBudget ? "no call is left for shrinking"
                                                                   : "the vector does not fail on this device now");
            return;
        }
        const Shrunk smallest = shrink_vector(worker, subject.vector, alone, condition);
        subject.vector = smallest.vectors.back();
        subject.stored = {0, id_text(vector_id(subject.vector)), canonical_json(subject.vector)};
        subject.result = smallest.result;
        WriteTransaction transaction(database);
        store_shrunk(database, subject.run.number, subject.vector, smallest.result);
        transaction.commit();
    }

    std::string name_;
    RunChoice choice_;
    bool no_device_ = false;
    bool no_watcher_ = false;
    TrialFlags flags_;
};

const Registration<TicketCommand> kTicket({"ticket", Activity::kCauses,
                                           "Write a finding as a ticket, with a script that shows it",
                                           "F-3fa9c1 > ticket.md"});

}  // namespace
}  // namespace sweep
