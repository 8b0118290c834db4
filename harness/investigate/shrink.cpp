#include "harness/investigate/shrink.h"

#include <algorithm>
#include <set>

#include "harness/investigate/smaller.h"
#include "results/triage/observations.h"

namespace sweep {
namespace {

using Vectors = std::vector<Vector>;

class SequenceShrinker {
public:
    SequenceShrinker(TrialBudget& trials, const Vector& victim) : trials_(trials), victim_(victim) {}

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
        const std::optional<Result> result = trials_.run_afresh(sequence);
        if (!result || !is_failure(result->status) || (best_ && result->status != best_->result.status)) {
            return false;
        }
        best_ = {std::move(sequence), *result};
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
        for (std::int64_t length = 1; length / 2 < std::ssize(earlier) && !trials_.ran_out; length *= 2) {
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

    TrialBudget& trials_;
    const Vector& victim_;
    std::optional<Shrunk> best_;
};

}  // namespace

std::optional<Result> TrialBudget::run_afresh(const Vectors& vectors) {
    if (calls_left < std::ssize(vectors)) {
        ran_out = true;
        return std::nullopt;
    }
    calls_left -= std::ssize(vectors);
    restart();
    Result last;
    for (const Vector& vector : vectors) {
        last = run(vector);
    }
    return last;
}

bool fail_alike(const Result& left, const Result& right) {
    const auto look = [](const Result& result) {
        mining::Signature signature = mining::signature_of(result);
        // In a tensor of one tile there is no telling the padding from the rest.
        signature.pattern = signature.pattern == "padding" ? "" : mining::family_of(signature.pattern);
        signature.expected.clear();
        return signature;
    };
    return is_failure(left.status) && is_failure(right.status) && look(left) == look(right);
}

Shrunk shrink_vector(TrialBudget& trials, const RuleBook& rules, const Vector& vector, const Result& failure) {
    // Kept for confirming the answer.
    constexpr std::int64_t kSpareCalls = 2;
    Vectors steps{vector};
    std::set<VectorId> tried;
    const auto take_step = [&](const Reduction& reduction) {
        for (const Vector& candidate : reduction(steps.back(), rules.chip)) {
            if (size_of(candidate) >= size_of(steps.back()) || rules.check(candidate) ||
                !tried.insert(vector_id(candidate)).second) {
                continue;
            }
            if (trials.calls_left <= kSpareCalls) {
                trials.ran_out = true;
                return false;
            }
            --trials.calls_left;
            if (fail_alike(trials.run(candidate), failure)) {
                steps.push_back(candidate);
                return true;
            }
        }
        return false;
    };
    for (std::size_t before = 0; before != steps.size();) {
        before = steps.size();
        for (const Reduction& reduction : reductions()) {
            while (take_step(reduction)) {
            }
        }
    }
    // The steps shared a worker, so one may have failed only through the harm that an earlier one did.
    for (; steps.size() > 1; steps.pop_back()) {
        const std::optional<Result> alone = trials.run_afresh({steps.back()});
        if (alone && fail_alike(*alone, failure)) {
            return {{steps.back()}, *alone};
        }
    }
    return {steps, failure};
}

std::optional<Shrunk> shrink_sequence(TrialBudget& trials, const Vectors& earlier, const Vector& vector) {
    return SequenceShrinker(trials, vector).shrink(earlier);
}

}  // namespace sweep
