// Keeping repeated crashes and hangs from eating the night: after a few of one kind, the vectors like them are held.
#pragma once

#include <deque>
#include <map>

#include "results/conditions/condition.h"
#include "results/store/symptom.h"
#include "sweeps/vector/facts.h"

namespace sweep {

// "Like them" is the condition that triage finds for them, within the op, dtype and so on that they all share.
class Quarantine {
public:
    void observe(const Vector& vector, const Result& result);
    bool is_empty() const { return groups_.empty(); }
    // Changes whenever what is held may have changed.
    std::int64_t version() const { return version_; }
    // Its `not_run` result, if the vector is like those that were lost.
    std::optional<Result> holds(const Vector& vector) const;

private:
    struct Sample {
        Vector vector;
        // A survivor's are computed when first needed, which in most runs is never.
        std::vector<FactValue> facts{};
    };

    struct Group {
        Condition condition;
        Result held;
    };

    // The vectors that cost a worker in one way.
    struct Losses {
        std::deque<Sample> samples;
        Result latest;
    };

    void regroup(const Symptom& kind);
    void add_group(const Symptom& kind, const std::vector<const Sample*>& members, const std::string& cause);

    std::map<Symptom, Losses> losses_;
    std::deque<Sample> survivors_;
    std::multimap<Symptom, Group> groups_;
    std::int64_t version_ = 0;
};

}  // namespace sweep
