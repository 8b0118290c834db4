#include "harness/investigate/probe.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "harness/investigate/smaller.h"
#include "results/conditions/condition.h"
#include "results/triage/observations.h"
#include "sweeps/suites/selection.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

using Vectors = std::vector<Vector>;

// A shard larger than the whole tensor is rare in a suite, and common among its smallest vectors. Its facts promise
// more pages than hold data, so such a probe would pass for a reason that has nothing to do with the question.
bool overhangs(const Vector& vector) {
    const Placement placement = vector.input_placement();
    return placement.is_sharded() &&
           (placement.shard.height > placement.physical.height || placement.shard.width > placement.physical.width);
}

// Failures, and the conditions that could account for them.
struct Question {
    const FailureGroup* group;
    std::vector<std::string> conditions;
};

class Prober {
public:
    Prober(Database& database, const Run& run, TrialBudget& trials, const RuleBook& rules)
        : database_(database), run_(run), trials_(trials), rules_(rules) {
        for_each_result(database, run.number, [&](const StoredResult& stored) {
            used_.insert(stored.vector.id);
            ops_.insert(stored.op);
        });
    }

    // In rounds, since a probe can bring a rival to the top that has rivals of its own.
    Triage probe() {
        constexpr int kRounds = 5;
        Triage sorted = triage(database_, run_.number, observations_);
        for (int rounds_left = kRounds; rounds_left > 0; --rounds_left) {
            const std::vector<Question> questions = questions_of(sorted);
            std::int64_t open = std::ssize(questions);
            std::int64_t calls = divide_up(trials_.calls_left, rounds_left);
            for (const Question& question : questions) {
                if (calls > 0) {
                    const Vectors chosen = choose(question, divide_up(calls, open--));
                    calls -= std::ssize(chosen);
                    std::ranges::for_each(chosen, [&](const Vector& vector) { try_vector(vector, sorted); });
                }
            }
            sorted = triage(database_, run_.number, observations_);
        }
        return sorted;
    }

private:
    Vector example_of(const FailureGroup& group) const {
        return parse_vector_text(find_vector(database_, group.example).json);
    }

    std::vector<Question> questions_of(const Triage& sorted) const {
        constexpr std::size_t kMostUnexplained = 2;
        std::vector<Question> questions;
        for (const Finding& finding : sorted.findings) {
            questions.push_back({&finding, finding.rivals});
            questions.back().conditions.push_back(finding.condition);
        }
        // With no condition to test, the plainest traits of the example are the suspects.
        for (const FailureGroup& group :
             std::span(sorted.unexplained).first(std::min(kMostUnexplained, sorted.unexplained.size()))) {
            const Vector example = example_of(group);
            const std::vector<FactValue> facts = facts_of(example);
            questions.push_back({&group, {}});
            for (const std::string_view name : {"op", "dtype", "layout", "memory"}) {
                questions.back().conditions.push_back(
                    fmt::format("{} = '{}'", name, std::get<std::string>(facts[mining::fact_index(name)])));
            }
        }
        std::erase_if(questions, [](const Question& question) { return !question.group->expected.empty(); });
        return questions;
    }

    // The example's near neighbours, and the nightly suite under other seeds, for a few ops in and out of the finding.
    Vectors candidates_for(const FailureGroup& finding) const {
        constexpr std::size_t kOpsOfEachSide = 2;
        constexpr int kSeeds = 2;
        const Vector example = example_of(finding);
        Vectors candidates;
        for (const Reduction& reduction : reductions()) {
            std::ranges::move(reduction(example, rules_.chip), std::back_inserter(candidates));
        }
        Selection selection{.ops = {std::string(example.op->name)}, .chip = &rules_.chip};
        std::map<bool, std::size_t> taken;
        for (const std::string& op : ops_) {
            if (op != example.op->name && taken[std::ranges::binary_search(finding.ops, op)]++ < kOpsOfEachSide) {
                selection.ops.push_back(op);
            }
        }
        for (int seed = 1; seed <= kSeeds; ++seed) {
            selection.seed = (run_.seed + seed) % kMaxSeed;
            select_vectors(selection, [&](Vector&& vector) {
                // Other data would bring in faults that the run could not have seen.
                vector.stimulus = example.stimulus;
                candidates.push_back(std::move(vector));
            });
        }
        std::erase_if(candidates, [&](const Vector& vector) {
            return rules_.check(vector).has_value() || (overhangs(vector) && !overhangs(example));
        });
        std::ranges::stable_sort(candidates, {}, size_of);
        return candidates;
    }

    // Takes in turn from each way that the conditions can vote, the split votes first.
    Vectors choose(const Question& question, std::int64_t most) {
        std::vector<Condition> conditions;
        conditions.reserve(question.conditions.size());
        for (const std::string& sql : question.conditions) {
            conditions.emplace_back(sql, Condition::Scope::kVector);
        }
        std::map<std::pair<bool, std::vector<bool>>, Vectors> by_vote;
        for (Vector& vector : candidates_for(*question.group)) {
            std::vector<bool> votes;
            votes.reserve(conditions.size());
            for (const Condition& condition : conditions) {
                votes.push_back(condition.holds(vector));
            }
            const bool unanimous = std::ranges::count(votes, votes[0]) == std::ssize(votes);
            by_vote[{unanimous, votes}].push_back(std::move(vector));
        }
        Vectors chosen;
        for (std::size_t turn = 0, offered = 1; offered > 0; ++turn) {
            offered = 0;
            for (const auto& [vote, vectors] : by_vote) {
                // Squares, so that the picks are small and yet not all alike.
                if (const std::size_t index = turn * turn; index < vectors.size() && std::ssize(chosen) < most) {
                    ++offered;
                    if (used_.insert(id_text(vector_id(vectors[index]))).second) {
                        chosen.push_back(vectors[index]);
                    }
                }
            }
        }
        return chosen;
    }

    void try_vector(const Vector& vector, const Triage& sorted) {
        --trials_.calls_left;
        Result result = trials_.run(vector);
        for (const Finding& finding : sorted.findings) {
            if (!finding.expected.empty() && finding.status == result.status &&
                Condition(finding.condition, Condition::Scope::kVector).holds(vector)) {
                result.expected = finding.expected;
            }
        }
        if (!result.weak && has_verdict(result.status)) {
            observations_[0].push_back({vector, result});
        }
    }

    Database& database_;
    const Run& run_;
    TrialBudget& trials_;
    const RuleBook& rules_;
    std::vector<Experiment> observations_{{}};
    std::set<std::string> used_;
    std::set<std::string> ops_;
};

}  // namespace

Triage triage_with_probes(Database& database, const Run& run, TrialBudget& trials, const RuleBook& rules) {
    return Prober(database, run, trials, rules).probe();
}

}  // namespace sweep
