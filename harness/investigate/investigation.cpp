#include "harness/investigate/investigation.h"

#include <fmt/format.h>

#include <map>

#include "harness/investigate/experiment.h"
#include "harness/investigate/subject.h"
#include "harness/process/stop.h"
#include "results/triage/failure.h"

namespace sweep {
namespace {

// The guesses, and the unexplained failures as findings with only a title.
std::vector<Finding> open_questions(const Triage& sorted, std::int64_t run) {
    std::vector<Finding> open = sorted.findings;
    std::erase_if(open, [](const Finding& one) { return one.standing != Standing::kGuess; });
    for (const FailureGroup& group : sorted.unexplained) {
        open.push_back({group, {}, fmt::format("{} of {}", describe_outcome(group), name_ops(group.ops))});
        open.back().first_seen.run = run;
    }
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
    // How often each failure's group has had an experiment.
    std::map<VectorKey, int> asked;
    // An experiment may run out of calls just short of its answer, so a large finding gets a second, in its turn.
    const auto weight_of = [&](const Finding& one) -> std::int64_t {
        constexpr std::int64_t kWorthSecondTry = 20;
        const int tries = asked[find_vector(database, one.example).key];
        const std::int64_t size = std::ssize(one.members);
        return tries == 0 ? size : tries == 1 && size >= kWorthSecondTry && !only ? size / 5 : 0;
    };
    const auto is_left_out = [&](const Finding& one) {
        return (only ? !std::ranges::binary_search(one.members, *only) : !one.expected.empty()) ||
               weight_of(one) == 0 || !can_be_varied(find_subject(database, one.example, run.number), worker);
    };
    try {
        for (;;) {
            Triage sorted = store_triage(database, run.number);
            std::vector<Finding> open = open_questions(sorted, run.number);
            std::erase_if(open, is_left_out);
            if (open.empty() || !worker.allowance().has_calls()) {
                return sorted;
            }
            const Finding next = std::ranges::max(open, {}, [&](const Finding& one) {
                return std::pair(one.first_seen.run == run.number, weight_of(one));
            });
            std::ranges::for_each(next.members, [&](VectorKey key) { ++asked[key]; });
            ask(database, run, worker, tell, next, open.size() > 1);
        }
    } catch (const Interrupted&) {
        tell("The search for causes was interrupted; `sweep triage --probe` goes on with it");
    } catch (const MachineError& error) {
        tell("warning: the probes ended early: " + printable(error.what()));
    }
    return store_triage(database, run.number);
}

}  // namespace sweep
