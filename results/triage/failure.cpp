#include "results/triage/failure.h"

#include "results/store/damage_json.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {

Failure::Failure(VectorKey stored_key, Vector tried, const Result& stored)
    : key(stored_key),
      vector(std::move(tried)),
      passed_alone(!is_failure(stored.status)),
      result(failed_attempt(stored)),
      symptom(symptom_of(result)),
      damage(parse_damage(result.damage)) {}

Members members_of(const Failures& failures, const std::vector<VectorKey>& keys) {
    Members members;
    for (const VectorKey key : keys) {
        if (const auto found = failures.find(key); found != failures.end()) {
            members.push_back(&found->second);
        }
    }
    return members;
}

Failures failures_of(Database& database, std::int64_t run) {
    Failures failures;
    const auto add = [&](const StoredResult& stored) {
        const VectorKey key = stored.vector.key;
        failures.try_emplace(failures.end(), key, key, parse_vector_text(stored.vector.json), stored.result)
            ->second.id = stored.vector.id;
    };
    for_each_result(database, run, add, "status NOT IN ('invalid', 'not_run') AND (status != 'pass' OR unstable)");
    return failures;
}

}  // namespace sweep
