#include "harness/investigate/investigation.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "harness/investigate/experiment.h"
#include "harness/investigate/subject.h"
#include "harness/investigate/variations.h"
#include "harness/process/stop.h"
#include "results/triage/failure.h"

namespace sweep {
namespace {

constexpr double kShareOfRun = 0.5;
constexpr double kLeastSeconds = 120;
constexpr double kSecondsBetweenLines = 15;

class Investigation {
public:
    Investigation(Database& database, const Run& run, Worker& worker, const Teller& tell, std::optional<VectorKey> only)
        : database_(database), run_(run), worker_(worker), tell_(tell), only_(only) {}

    Triage run() {
        sorted_ = store_triage(database_, run_.number);
        try {
            for (std::vector<Question> open; worker_.allowance().has_calls() && !(open = questions()).empty();) {
                ask(open[0], open.size() > 1);
                sorted_ = store_triage(database_, run_.number);
            }
            return sorted_;
        } catch (const Interrupted&) {
            tell_("The search for causes was interrupted; `sweep triage --probe` goes on with it");
        } catch (const MachineError& error) {
            tell_("warning: the probes ended early: " + printable(error.what()));
        }
        return store_triage(database_, run_.number);
    }

private:
    struct Question {
        const FailureGroup* group;
        std::string title;
        bool is_new;
    };

    bool is_worth_asking(const FailureGroup& group) {
        if (only_ ? !std::ranges::binary_search(group.members, *only_) : !group.expected.empty()) {
            return false;
        }
        const Subject example = find_subject(database_, group.example, run_.number);
        const Vector& vector = example.vector;
        return !asked_.contains(example.stored.key) &&
               !(tries_values(vector.stimulus) && twin_fails_too(group.blame)) && vector.after.empty() &&
               vector.op->origin != Origin::kStored &&
               worker_.why_held_back(example.result.value(), run_.platform).empty();
    }

    std::vector<Question> questions() {
        std::vector<Question> open;
        for (const Finding& finding : sorted_.findings) {
            if (finding.standing == Standing::kGuess && is_worth_asking(finding)) {
                open.push_back({&finding, finding.title, finding.first_seen.run == run_.number});
            }
        }
        for (const FailureGroup& group : sorted_.unexplained) {
            if (is_worth_asking(group)) {
                open.push_back({&group, fmt::format("{} of {}", describe_outcome(group), name_ops(group.ops)), true});
            }
        }
        std::ranges::stable_sort(
            open, {}, [](const Question& one) { return std::pair(!one.is_new, -std::ssize(one.group->members)); });
        return open;
    }

    void ask(const Question& question, bool others_wait) {
        const FailureGroup& group = *question.group;
        asked_.insert(group.members.begin(), group.members.end());
        Allowance& allowance = worker_.allowance();
        if (tensors_.empty()) {
            tensors_ = varied_tensors(allowance.rules().chip, (run_.seed + 1) % kMaxSeed);
        }
        const Clock::time_point end = allowance.budget().deadline;
        const bool is_timed = end != Clock::time_point::max();
        const std::int64_t first_call = allowance.calls_made();
        const auto calls = [&] { return counted(allowance.calls_made() - first_call, "call"); };
        tell_(
            fmt::format("Seeking the cause of {}: {}", counted(std::ssize(group.members), "failure"), question.title));
        Clock::time_point next_line = in_seconds(kSecondsBetweenLines);
        const auto on_probe = [&] {
            if (Clock::now() >= next_line) {
                next_line = in_seconds(kSecondsBetweenLines);
                const auto left = std::chrono::duration_cast<std::chrono::seconds>(end - Clock::now()).count();
                tell_(fmt::format("  {}; {} left in all", calls(),
                                  is_timed ? fmt::format("{} s", left) : counted(allowance.budget().calls, "call")));
            }
        };
        // One hard cause must not take the time of all the others.
        const Clock::time_point own_end = is_timed && others_wait ? end - (end - Clock::now()) / 3 : end;
        const bool confirmed = run_experiment(database_, run_, worker_, {group, tensors_, own_end, on_probe});
        tell_(fmt::format("  {} after {}", confirmed ? "confirmed" : "not confirmed", calls()));
    }

    Database& database_;
    const Run& run_;
    Worker& worker_;
    const Teller& tell_;
    std::optional<VectorKey> only_;
    Triage sorted_;
    std::vector<Vector> tensors_;
    // The members of each group that has had its experiment.
    std::set<VectorKey> asked_;
};

}  // namespace

Budget investigation_budget(std::optional<std::int64_t> calls, double run_seconds) {
    constexpr std::int64_t kMostCalls = 8 * kCallsForOneCause;
    return calls ? Budget{*calls} : Budget{kMostCalls, in_seconds(std::max(kLeastSeconds, kShareOfRun * run_seconds))};
}

Triage investigate(Database& database, const Run& run, Worker& worker, const Teller& tell,
                   std::optional<VectorKey> only) {
    return Investigation(database, run, worker, tell, only).run();
}

}  // namespace sweep
