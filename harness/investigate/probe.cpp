#include "harness/investigate/probe.h"

#include <algorithm>
#include <set>
#include <tuple>
#include <unordered_set>

#include "harness/investigate/hypothesis.h"
#include "harness/investigate/variations.h"
#include "harness/trial/twins.h"
#include "kernels/ops/catalogue.h"
#include "results/conditions/hazards.h"
#include "results/triage/blamed_causes.h"
#include "results/triage/confirmation.h"
#include "results/triage/triage.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

// Each costs a whole timeout, and on a card a reset.
constexpr int kMostProbeHangs = 12;
// The rest of an experiment's calls are kept for twins and controls.
constexpr std::int64_t kMostProbes = kCallsForOneCause - 10;

class Prober {
public:
    Prober(Database& database, const Run& run, TrialBudget& trials, const Chip& chip,
           const std::function<bool(const Vector&)>& may_run)
        : database_(database), run_(run), trials_(trials), chip_(chip), may_run_(may_run), random_(run.seed) {}

    void probe(std::optional<VectorKey> only) {
        for (const Experiment& experiment : experiments_of(database_, run_.number)) {
            for (const Probe& probe : experiment.probes) {
                used_.insert(vector_id(probe.vector));
            }
        }
        Triage sorted = triage(database_, run_.number);
        while (const FailureGroup* group = has_calls() ? next_group(sorted, only) : nullptr) {
            std::ranges::copy(group->members, std::inserter(tried_, tried_.end()));
            if (experiment_on(*group, sorted)) {
                sorted = triage(database_, run_.number);
            }
        }
    }

private:
    bool has_calls() const {
        return trials_.calls_left > 0 && hangs_ < (trials_.spares_card ? 1 : kMostProbeHangs) &&
               Clock::now() < trials_.deadline;
    }

    const FailureGroup* next_group(const Triage& sorted, std::optional<VectorKey> only) const {
        std::vector<const FailureGroup*> groups;
        for (const Finding& finding : sorted.findings) {
            groups.insert(groups.end(), finding.confirmed ? 0 : 1, &finding);
        }
        std::ranges::transform(sorted.unexplained, std::back_inserter(groups),
                               [](const auto& group) { return &group; });
        std::erase_if(groups, [&](const FailureGroup* group) {
            return (only ? !std::ranges::binary_search(group->members, *only) : !group->expected.empty()) ||
                   tried_.contains(find_vector(database_, group->example).key);
        });
        const auto best = std::ranges::min_element(groups, {}, [](const FailureGroup* group) {
            return std::tuple(group->blame == Blame::kPlatform, mining::twin_fails_too(group->blame),
                              -std::ssize(group->members));
        });
        return best == groups.end() ? nullptr : *best;
    }

    // The example, and then a sample of the run's results that no confirmed finding accounts for.
    std::vector<Probe> known_results(const FailureGroup& group, const Triage& sorted) {
        constexpr std::int64_t kMostKnown = 4000;
        std::set<VectorKey> explained;
        for (const Finding& finding : sorted.findings) {
            if (finding.confirmed) {
                explained.insert(finding.members.begin(), finding.members.end());
            }
        }
        std::vector<Probe> known(1);
        const auto take = [&](const StoredResult& stored) {
            const bool is_example = stored.vector.id == group.example;
            if (is_example || (!explained.contains(stored.vector.key) && random_.below(sorted.judged) < kMostKnown)) {
                Probe& probe = is_example ? known[0] : known.emplace_back();
                probe = {parse_vector_text(stored.vector.json), stored.result, ProbeRole::kRun};
                used_.insert(vector_id(probe.vector));
            }
        };
        for_each_result(database_, run_.number, take, "status NOT IN ('invalid', 'not_run')");
        return known;
    }

    Result call(const Vector& vector) {
        --trials_.calls_left;
        Result result = trials_.run(vector);
        hangs_ += (trials_.spares_card ? is_hazard(result, "card") : result.status == Status::kTimeout) ? 1 : 0;
        return result;
    }

    // What an earlier call left behind can make a sound vector fail, so an unforeseen failure is tried again.
    Result probe(const Vector& vector, const std::function<bool(const Result&)>& is_surprise, Experiment& experiment) {
        used_.insert(vector_id(vector));
        Result result = call(vector);
        if (result.status != Status::kTimeout && is_failure(result.status) && is_surprise(result) && has_calls()) {
            result = call(vector);
        }
        if (has_verdict(result.status) && !result.weak) {
            experiment.probes.push_back({vector, result});
        }
        return result;
    }

    // The plainest vector that still fails.
    Vector simplify(Experiment& experiment) {
        const Result origin = experiment.probes[0].result;
        Vector plainest = experiment.probes[0].vector;
        for (const Simplification& simplification : simplifications()) {
            const std::vector<Vector> offers = simplification(plainest, chip_, random_);
            const auto offer = std::ranges::find_if(offers, may_run_);
            if (offer != offers.end() && vector_id(*offer) != vector_id(plainest) && has_calls() &&
                strikes_like(origin, probe(
                                         *offer, [](const Result&) { return false; }, experiment)) == true) {
                plainest = *offer;
            }
        }
        return plainest;
    }

    // Then the op is wrong for this dtype and these scalars, and no tensor has a part in it.
    bool fails_on_whole_tiles(const Vector& plainest, Experiment& experiment) {
        Vector larger = twin_of(plainest);
        larger.shape = {{4 * kTileSide, 4 * kTileSide}};
        return !has_calls() ||
               (may_run_(larger) && is_failure(probe(
                                                   larger, [](const Result&) { return false; }, experiment)
                                                   .status));
    }

    std::vector<Vector> candidates_for(const Vector& plainest, const FailureGroup& group) {
        constexpr std::size_t kMostOtherOps = 5;
        std::vector<const UnaryOp*> ops{&find_op("neg"), &find_op("exp")};
        for (const std::string& name : group.ops) {
            if (const UnaryOp* op = look_up_op(name);
                op != nullptr && op->origin == Origin::kCatalogue && ops.size() < kMostOtherOps) {
                ops.push_back(op);
            }
        }
        if (tensors_.empty()) {
            tensors_ = varied_tensors(chip_, (run_.seed + 1) % kMaxSeed);
        }
        std::vector<Vector> candidates = variations_of(plainest, tensors_, ops, chip_, random_);
        std::unordered_set<VectorId> offered;
        std::erase_if(candidates, [&](const Vector& vector) {
            const VectorId id = vector_id(vector);
            return used_.contains(id) || !offered.insert(id).second || !may_run_(vector);
        });
        return candidates;
    }

    void test_conditions(std::vector<Probe> known, const Vector& plainest, const FailureGroup& group,
                         std::int64_t calls_to_keep, Experiment& experiment) {
        // More than it takes to confirm a condition, since a rare exception shows only among more.
        constexpr std::size_t kPlentyOfPredictions = 24;
        known.insert(known.end(), experiment.probes.begin() + 1, experiment.probes.end());
        Hypothesis hypothesis(known, plainest, candidates_for(plainest, group));
        while (has_calls() && trials_.calls_left > calls_to_keep) {
            const Vector* vector =
                hypothesis.has_predicted(mining::kEnoughPredictions) ? hypothesis.choose_untried(random_) : nullptr;
            if (vector == nullptr && !hypothesis.has_predicted(kPlentyOfPredictions)) {
                vector = hypothesis.choose(random_);
            }
            if (vector == nullptr) {
                break;
            }
            hypothesis.learn(probe(
                *vector, [&](const Result& result) { return hypothesis.is_surprised_by(result); }, experiment));
        }
        if (hypothesis.has_predicted(mining::kEnoughPredictions)) {
            hypothesis.conclude(experiment);
        }
    }

    // Returns whether anything was stored.
    bool experiment_on(const FailureGroup& group, const Triage& sorted) {
        const Vector origin = parse_vector_text(find_vector(database_, group.example).json);
        if (mining::tries_values(origin.stimulus) || !origin.after.empty() || origin.op->origin == Origin::kStored) {
            return false;
        }
        const std::int64_t calls_to_keep = trials_.calls_left - kMostProbes;
        const std::vector<Probe> known = known_results(group, sorted);
        if (trials_.spares_card && is_hazard(known[0].result, run_.platform)) {
            return false;
        }
        // An experiment that was cut short or refuted goes on with what it has seen.
        Experiment experiment{{known[0]}};
        for (const Experiment& earlier : experiments_of(database_, run_.number)) {
            if (!earlier.probes.empty() && vector_id(earlier.probes[0].vector) == vector_id(origin)) {
                experiment.probes = earlier.probes;
            }
        }
        const Vector plainest = simplify(experiment);
        if (!mining::twin_fails_too(known[0].result.blame) || !fails_on_whole_tiles(plainest, experiment)) {
            test_conditions(known, plainest, group, calls_to_keep, experiment);
        }
        WriteTransaction transaction(database_);
        store_experiment(database_, run_.number, experiment);
        transaction.commit();
        return true;
    }

    Database& database_;
    const Run& run_;
    TrialBudget& trials_;
    const Chip& chip_;
    const std::function<bool(const Vector&)>& may_run_;
    Random random_;
    std::vector<Vector> tensors_;
    std::unordered_set<VectorId> used_;
    std::set<VectorKey> tried_;
    int hangs_ = 0;
};

}  // namespace

void probe_failures(Database& database, const Run& run, TrialBudget& trials, const Chip& chip,
                    const std::function<bool(const Vector&)>& may_run, std::optional<VectorKey> only) {
    Prober(database, run, trials, chip, may_run).probe(only);
}

}  // namespace sweep
