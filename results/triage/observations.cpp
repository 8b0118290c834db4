#include "results/triage/observations.h"

#include <fmt/format.h>

#include <set>

#include "results/conditions/run_condition.h"
#include "results/triage/stored_findings.h"
#include "shard_spec/error.h"

namespace sweep::mining {
namespace {

FactValue fact_in(const SQLite::Column& column, FactType type) {
    if (column.isNull() || type == FactType::kText) {
        return column.isNull() ? FactValue{} : column.getString();
    }
    return type == FactType::kReal ? FactValue{column.getDouble()} : column.getInt64();
}

}  // namespace

Observations::Observations(Database& database, const Run& run) {
    std::string columns;
    for (const Fact& fact : vector_facts()) {
        columns += fmt::format("{}, ", fact.name);
    }
    for (const Confirmation& confirmation : confirmations_for(database, run)) {
        try {
            // The file may come from anywhere.
            check_run_condition(database, run.number, confirmation.condition);
            tested.push_back({confirmation, {confirmation.condition, Condition::Scope::kVector}});
            columns += fmt::format("({}\n) IS TRUE, ", confirmation.condition);
        } catch (const InputError&) {
        }
    }
    Failures stored = failures_of(database, run.number);
    std::set<VectorKey> keys;
    SQLite::Statement query(
        database, fmt::format("SELECT {}vector_key FROM facts WHERE run = {} AND status NOT IN "
                              "('invalid', 'not_run') AND (status != 'pass' OR NOT unstable) ORDER BY vector_key",
                              columns, run.number));
    for (std::vector<FactValue> facts; query.executeStep(); facts.clear(), ++run_rows) {
        int index = 0;
        for (const Fact& fact : vector_facts()) {
            facts.push_back(fact_in(query.getColumn(index++), fact.type));
        }
        judged.push_back(table.add(facts));
        for (Tested& one : tested) {
            if (query.getColumn(index++).getInt() != 0) {
                one.rows.push_back(run_rows);
            }
        }
        if (auto failure = stored.extract(*keys.insert(keys.end(), query.getColumn(index).getInt64()))) {
            failures.emplace(failed.emplace_back(run_rows), std::move(failure.mapped()));
        }
    }
    for (const Probe& probe : probes_of(database, run.number)) {
        if (probe.role == ProbeRole::kProbe && keys.insert(probe.key).second) {
            observe(add(probe.vector), probe.vector, probe.result);
        }
    }
}

Row Observations::add(const Vector& vector) {
    const Row row = table.add(facts_of(vector));
    for (Tested& one : tested) {
        if (one.condition.holds(vector)) {
            one.rows.push_back(row);
        }
    }
    return row;
}

bool Observations::observe(Row row, const Vector& vector, const Result& result) {
    if (!has_verdict(result.status) || result.weak) {
        return false;
    }
    judged.insert(std::ranges::lower_bound(judged, row), row);
    if (is_failure(result.status)) {
        failed.insert(std::ranges::lower_bound(failed, row), row);
        failures.try_emplace(row, 0, vector, result);
    }
    return true;
}

Rows Observations::spared_by(std::optional<Blame> blame) const {
    // An output that equals its twin's was placed rightly, however wrong both are.
    return rows_without(judged, failures_among(failed, [&](const Failure& one) {
                            return twin_fails_too(blame) || one.result.status != Status::kFail ||
                                   !twin_fails_too(one.result.blame);
                        }));
}

}  // namespace sweep::mining
