// sweep ticket: a finding as Markdown that can be pasted into a bug report.
#include <fmt/format.h>

#include <algorithm>

#include "harness/cli/command.h"
#include "harness/cli/flags/trial_flags.h"
#include "harness/cli/text/core_picture.h"
#include "harness/investigate/probe.h"
#include "harness/investigate/repro.h"
#include "results/conditions/condition.h"
#include "results/store/probes.h"
#include "results/triage/blamed_causes.h"

namespace sweep {
namespace {

class TicketCommand final : public Command {
    void declare(Flags& flags) override {
        flags.add("FINDING", name_,
                  "Its id or its number in `sweep triage`, or the id of one of its vectors; by default the first");
        choice_.declare(flags);
        flags.add("--no-device", no_device_, "Use what is stored, and neither probe nor shrink");
        flags_.declare(flags);
    }

    ExitStatus run() override {
        Database database = open_database(choice_.database, no_device_ ? Access::kRead : Access::kWrite);
        const Run run = find_run(database, choice_.run);
        const Triage sorted = triage(database, run.number);
        if (sorted.failures == 0) {
            fmt::print(stderr, "error: run {} has no failure\n", run.number);
            return kExitNothingToRun;
        }
        Subject subject = find_subject(database, example_in(sorted), run.number);
        std::optional<Finding> finding = finding_with(sorted, subject.stored.key);
        const std::string watcher = no_device_ ? "" : investigate(database, subject, finding);
        fmt::print("{}{}", ticket_text(subject, {}, finding ? &*finding : nullptr, draw_damage(subject), false),
                   watcher);
        return kExitOk;
    }

    // Probes and shrinks. Returns the ticket's section on the watcher, if it has one.
    std::string investigate(Database& database, Subject& subject, std::optional<Finding>& finding) {
        const Run run = subject.run;
        TrialBudget trials =
            flags_.open(run, {std::string(subject.vector.op->name)}, {.model = 5000, .ttnn = 2 * kCallsForOneCause});
        subject.vector = runnable_vector(subject.stored.json);
        if (const std::string why = flags_.why_held_back(subject); !why.empty()) {
            fmt::print(stderr, "warning: the ticket has only the stored result, since {}\n", why);
            return {};
        }
        if (!finding || !finding->confirmed) {
            const RuleBook& rules = flags_.rules();
            probe_failures(
                database, run, trials, rules.chip, [&](const Vector& vector) { return !rules.check(vector); },
                subject.stored.key);
            finding = finding_with(triage(database, run.number), subject.stored.key);
        }
        subject = shrunk(database, std::move(subject), finding ? finding->condition : "1", trials);
        if (flags_.as_opened().device == "model") {
            return {};
        }
        // The watcher builds other code, so what comes of its call is only told, and changes no verdict.
        try {
            return watcher_section(flags_.watch(subject.vector));
        } catch (const MachineError& error) {
            fmt::print(stderr, "warning: the call with the watcher could not be made: {}\n", printable(error.what()));
            return {};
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
    Subject shrunk(Database& database, Subject subject, const std::string& condition, TrialBudget trials) const {
        // The snippet of such a vector already holds one input alone.
        if (mining::tries_values(subject.vector.stimulus)) {
            return subject;
        }
        const Result alone = trials.run_afresh({subject.vector}).value_or(Result{});
        if (!is_failure(alone.status)) {
            fmt::print(
                stderr, "warning: {}, so the ticket has the stored result\n",
                trials.ran_out ? "--calls leaves none for shrinking" : "the vector does not fail on this device now");
            return subject;
        }
        const Condition inside(condition, Condition::Scope::kVector);
        trials.run = [&, run = trials.run](const Vector& vector) {
            return inside.holds(vector) ? run(vector) : Result{.status = Status::kPass};
        };
        const Shrunk smallest = shrink_vector(trials, flags_.rules(), subject.vector, alone);
        subject.vector = smallest.vectors.back();
        subject.stored = {0, id_text(vector_id(subject.vector)), canonical_json(subject.vector)};
        subject.result = smallest.result;
        WriteTransaction transaction(database);
        store_shrunk(database, subject.run.number, subject.vector, smallest.result);
        transaction.commit();
        return subject;
    }

    std::string name_;
    RunChoice choice_;
    bool no_device_ = false;
    TrialFlags flags_;
};

const Registration<TicketCommand> kTicket("ticket", "Write a finding as a ticket, with a snippet that shows it");

}  // namespace
}  // namespace sweep
