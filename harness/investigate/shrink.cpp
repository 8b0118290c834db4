#include "harness/investigate/shrink.h"

#include <algorithm>
#include <set>

#include "results/conditions/condition.h"
#include "results/store/symptom.h"

namespace sweep {
namespace {

using Vectors = std::vector<Vector>;

class SequenceShrinker {
public:
    SequenceShrinker(const SequenceTest& test, const Vector& victim) : test_(test), victim_(victim) {}

    std::optional<Shrunk> shrink(const Vectors& earlier) {
        if (!try_one_suspect(earlier) && try_latest(earlier)) {
            try_hungriest(earlier);
            drop_chunks();
        }
        return best_;
    }

private:
    bool breaks_victim(Vectors sequence) {
        sequence.push_back(victim_);
        const Result result = test_(sequence);
        is_spent_ = result.not_run_cause == NotRunCause::kBudget;
        if (!is_failure(result.status) || (best_ && !same_symptom(symptom_of(result), symptom_of(best_->result)))) {
            return false;
        }
        best_ = {std::move(sequence), result};
        return true;
    }

    // A cache that mistakes one vector for another is set off by a vector much like the victim, however long ago.
    bool try_one_suspect(Vectors earlier) {
        constexpr std::size_t kMostSuspects = 6;
        const Placement placement = victim_.input_placement();
        const auto likeness = [&](const Vector& other) {
            return 4 * static_cast<int>(other.op == victim_.op) +
                   2 * static_cast<int>(other.input_placement().shard == placement.shard) +
                   static_cast<int>(other.dtype == victim_.dtype) + static_cast<int>(other.shape == victim_.shape);
        };
        std::ranges::reverse(earlier);
        std::ranges::stable_sort(earlier, std::greater{}, likeness);
        earlier.resize(std::min(earlier.size(), kMostSuspects));
        return std::ranges::any_of(earlier, [&](const Vector& suspect) { return breaks_victim({suspect}); });
    }

    // Doubles the stretch before the victim until it is enough.
    bool try_latest(const Vectors& earlier) {
        for (std::int64_t length = 1; length / 2 < std::ssize(earlier) && !is_spent_; length *= 2) {
            if (breaks_victim({earlier.end() - std::min(length, std::ssize(earlier)), earlier.end()})) {
                return true;
            }
        }
        return false;
    }

    // What runs out of memory after many small vectors does so after a few large ones.
    void try_hungriest(Vectors earlier) {
        std::ranges::stable_sort(earlier, std::greater{}, [](const Vector& vector) {
            const Placement placement = vector.input_placement();
            return placement.is_sharded() ? placement.shard_bytes() : 0;
        });
        for (std::int64_t length = 1; length + 2 < std::ssize(best_.value().vectors); length *= 2) {
            breaks_victim({earlier.begin(), earlier.begin() + length});
        }
    }

    // Delta debugging: leaves out halves, then quarters, and at last single vectors.
    void drop_chunks() {
        const auto before_victim = [&] { return std::ssize(best_.value().vectors) - 1; };
        for (std::int64_t chunk = divide_up(before_victim(), 2);; chunk = divide_up(chunk, 2)) {
            for (std::int64_t start = 0; start < before_victim() && chunk < before_victim();) {
                Vectors rest = best_.value().vectors;
                rest.pop_back();
                rest.erase(rest.begin() + start, rest.begin() + std::min(start + chunk, before_victim()));
                start += breaks_victim(std::move(rest)) ? 0 : chunk;
            }
            if (chunk <= 1) {
                return;
            }
        }
    }

    const SequenceTest& test_;
    const Vector& victim_;
    bool is_spent_ = false;
    std::optional<Shrunk> best_;
};

}  // namespace

Vectors shrink_steps(const Vector& start, std::span<const Reduction> passes, const Chip& chip,
                     const std::function<bool(const Vector&)>& fails) {
    Vectors steps{start};
    std::set<VectorId> tried;
    const auto take_step = [&](const Reduction& pass) {
        for (Vector& offer : pass(steps.back(), chip)) {
            if (size_of(offer) < size_of(steps.back()) && tried.insert(vector_id(offer)).second && fails(offer)) {
                steps.push_back(std::move(offer));
                return true;
            }
        }
        return false;
    };
    for (std::size_t before = 0; before != steps.size();) {
        before = steps.size();
        for (const Reduction& pass : passes) {
            while (take_step(pass)) {
            }
        }
    }
    return steps;
}

Shrunk shrink_vector(Worker& worker, const Vector& vector, const Result& failure, const std::string& condition) {
    // Kept for trying the answer in a fresh process.
    constexpr std::int64_t kSpareCalls = 2;
    Allowance& allowance = worker.allowance();
    const Condition within(condition, Condition::Scope::kVector);
    const auto is_alike = [symptom = symptom_of(failure)](const Result& result) {
        return is_failure(result.status) && same_symptom(symptom_of(result), symptom);
    };
    std::vector<Reduction> passes = toward_twin();
    std::ranges::copy(toward_one_tile(), std::back_inserter(passes));
    Vectors steps = shrink_steps(vector, passes, allowance.rules().chip, [&](const Vector& offer) {
        return !allowance.rejection_of(offer) && within.holds(offer) && allowance.has_calls(kSpareCalls + 1) &&
               is_alike(worker.try_within_budget(offer));
    });
    // The steps shared a worker, so one may have failed only through the harm that an earlier one did.
    allowance.set_budget(
        {std::min(allowance.budget().calls, std::ssize(steps)), Clock::time_point::max(), allowance.budget().hangs});
    for (; steps.size() > 1; steps.pop_back()) {
        if (const Result alone = worker.try_afresh({steps.back()}); is_alike(alone)) {
            return {{steps.back()}, alone};
        }
    }
    return {steps, failure};
}

std::optional<Shrunk> shrink_sequence(const SequenceTest& test, const Vectors& earlier, const Vector& vector) {
    return SequenceShrinker(test, vector).shrink(earlier);
}

}  // namespace sweep
