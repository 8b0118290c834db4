#include "harness/investigate/investigation.h"

#include <fmt/format.h>

#include "harness/investigate/experiment.h"
#include "harness/investigate/subject.h"
#include "harness/process/stop.h"
#include "results/triage/failure.h"

namespace sweep {
namespace {

// The guesses, and the unexplained failures as findings with only a title. The new and the largest come first.
std::vector<Finding> open_questions(const Triage& sorted, std::int64_t run) {
    std::vector<Finding> open = sorted.findings;
    std::erase_if(open, [](const Finding& one) { return one.standing != Standing::kGuess; });
    for (const FailureGroup& group : sorted.unexplained) {
        Finding& one = open.emplace_back(
            Finding{group, {}, fmt::format("{} of {}", describe_outcome(group), name_ops(group.ops))});
        one.first_seen.run = run;
    }
    std::ranges::stable_sort(
        open, {}, [&](const Finding& one) { return std::pair(one.first_seen.run != run, -std::ssize(one.members)); });
    return open;
}

bool can_be_varied(const Subject& example, const Worker& worker) {
    const Vector& vector = example.vector;
    return !(tries_values(vector.stimulus) && twin_fails_too(example.result.value().blame)) && vector.after.empty() &&
           vector.op->origin != Origin::kStored && worker.why_held_back(*example.result, example.run.platform).empty();
}

void ask(Database& database, const Run& run, Worker& worker, const Teller& tell, const Finding& question,
         bool others_wait) {
    constexpr double kSecondsBetweenLines = 15;
    const Allowance& allowance = worker.allowance();
    const Clock::time_point end = allowance.budget().deadline;
    const bool is_timed = end != Clock::time_point::max();
    // One hard cause must not take the time of all the others.
    const Clock::time_point own_end = is_timed && others_wait ? end - (end - Clock::now()) / 3 : end;
    const auto calls = [&, first = allowance.calls_made()] { return counted(allowance.calls_made() - first, "call"); };
    tell(fmt::format("Seeking the cause of {}: {}", counted(std::ssize(question.members), "failure"), question.title));
    Clock::time_point next_line = in_seconds(kSecondsBetweenLines);
    const bool confirmed = run_experiment(database, run, worker, question, [&] {
        if (Clock::now() >= next_line) {
            next_line = in_seconds(kSecondsBetweenLines);
            const auto left = std::chrono::duration_cast<std::chrono::seconds>(end - Clock::now()).count();
            tell(fmt::format("  {}; {} left in all", calls(),
                             is_timed ? fmt::format("{} s", left) : counted(allowance.budget().calls, "call")));
        }
        return Clock::now() < own_end;
    });
    tell(fmt::format("  {} after {}", confirmed ? "confirmed" : "not confirmed", calls()));
}

}  // namespace

Budget investigation_budget(std::optional<std::int64_t> calls, double run_seconds) {
    constexpr std::int64_t kMostCalls = 8 * kCallsForOneCause;
    constexpr double kLeastSeconds = 120;
    return calls ? Budget{*calls} : Budget{kMostCalls, in_seconds(std::max(kLeastSeconds, run_seconds / 2))};
}

Triage investigate(Database& database, const Run& run, Worker& worker, const Teller& tell,
                   std::optional<VectorKey> only) {
    // The members of each group that has had its experiment.
    std::set<VectorKey> asked;
    const auto is_left_out = [&](const Finding& one) {
        if (only ? !std::ranges::binary_search(one.members, *only) : !one.expected.empty()) {
            return true;
        }
        const Subject example = find_subject(database, one.example, run.number);
        return asked.contains(example.stored.key) || !can_be_varied(example, worker);
    };
    try {
        for (;;) {
            Triage sorted = store_triage(database, run.number);
            std::vector<Finding> open = open_questions(sorted, run.number);
            std::erase_if(open, is_left_out);
            if (open.empty() || !worker.allowance().has_calls()) {
                return sorted;
            }
            asked.insert(open[0].members.begin(), open[0].members.end());
            ask(database, run, worker, tell, open[0], open.size() > 1);
        }
    } catch (const Interrupted&) {
        tell("The search for causes was interrupted; `sweep triage --probe` goes on with it");
    } catch (const MachineError& error) {
        tell("warning: the probes ended early: " + printable(error.what()));
    }
    return store_triage(database, run.number);
}

}  // namespace sweep
