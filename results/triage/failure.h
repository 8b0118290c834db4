// A result that went wrong, with its vector.
#pragma once

#include <map>

#include "kernels/judge/damage.h"
#include "results/store/store.h"
#include "results/store/symptom.h"

namespace sweep {

// A plain tensor fails alike, so the placement is not at fault.
inline bool twin_fails_too(std::optional<Blame> blame) {
    return blame.value_or(Blame::kPlacement) != Blame::kPlacement;
}

// Its stimulus is there to find the inputs that an op gets wrong, so the tensor's shape is beside the point.
inline bool tries_values(const Stimulus& stimulus) {
    return stimulus.covers_dtype() || stimulus.mixes_special_values() || stimulus.kind == Stimulus::Kind::kRecorded;
}

struct Failure {
    Failure(VectorKey stored_key, Vector tried, const Result& stored);

    std::string op() const { return std::string(vector.op->name); }
    // Empty where no output was examined.
    std::string pattern() const { return damage ? damage->pattern : ""; }
    // It says for which inputs the op is wrong.
    bool is_measurement() const { return tries_values(vector.stimulus) && twin_fails_too(result.blame); }

    // 0 for a probe.
    VectorKey key;
    Vector vector;
    // Empty for a probe.
    std::string id{};
    // It passed at a second attempt, and `result` is the first.
    bool passed_alone;
    Result result;
    Symptom symptom;
    std::optional<Damage> damage;
};

using Failures = std::map<VectorKey, Failure>;
using Members = std::vector<const Failure*>;

template <typename KeyOf>
auto group_by(const Members& members, const KeyOf& key_of) {
    std::map<std::decay_t<std::invoke_result_t<KeyOf, const Failure&>>, Members> groups;
    for (const Failure* failure : members) {
        groups[std::invoke(key_of, *failure)].push_back(failure);
    }
    return groups;
}

// The entry of a map of groups that has most members. There is one at least.
template <typename Groups>
auto largest_of(const Groups& groups) {
    return *std::ranges::max_element(groups, {}, [](const auto& entry) { return entry.second.size(); });
}

// Those with these keys, as far as there are any.
Members members_of(const Failures& failures, const std::vector<VectorKey>& keys);

Failures failures_of(Database& database, std::int64_t run);

}  // namespace sweep
