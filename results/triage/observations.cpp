#include "results/triage/observations.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "results/conditions/run_condition.h"
#include "results/triage/stored_findings.h"
#include "shard_spec/error.h"

namespace sweep::mining {
namespace {

void read_fact(const SQLite::Column& column, FactType type, FactValue& value) {
    if (column.isNull()) {
        value = std::monostate{};
    } else if (type == FactType::kText) {
        value = column.getString();
    } else if (type == FactType::kReal) {
        value = column.getDouble();
    } else {
        value = column.getInt64();
    }
}

}  // namespace

Observations::Observations(Database& database, const Run& run) {
    read_run(database, run.number);
    for (const auto& list : {confirmations_of(database, run.number), earlier_confirmations(database, run)}) {
        for (const Confirmation& confirmation : list) {
            add_tested(database, run.number, confirmation);
        }
    }
    std::set<VectorKey> probed;
    for (const Probe& probe : probes_of(database, run.number)) {
        if (probe.role == ProbeRole::kProbe && !std::ranges::binary_search(keys_, probe.key) &&
            probed.insert(probe.key).second) {
            observe(add(probe.vector), probe.vector, probe.result);
        }
    }
}

void Observations::read_run(Database& database, std::int64_t run) {
    Failures failures = failures_of(database, run);
    std::string columns;
    for (const Fact& fact : vector_facts()) {
        columns += fmt::format("{}, ", fact.name);
    }
    SQLite::Statement query(database, fmt::format("SELECT {}vector_key, status = 'pass' FROM facts WHERE run = {} AND "
                                                  "status NOT IN ('invalid', 'not_run') ORDER BY vector_key",
                                                  columns, run));
    std::vector<FactValue> facts(vector_facts().size());
    while (query.executeStep()) {
        int index = 0;
        for (; index < std::ssize(facts); ++index) {
            read_fact(query.getColumn(index), vector_facts()[index].type, facts[index]);
        }
        const VectorKey key = query.getColumn(index).getInt64();
        const auto failure = failures.find(key);
        if (failure != failures.end() && !failure->second.passed_alone) {
            failures_.emplace_hint(failures_.end(), rows_, std::move(failure->second));
        } else if (failure == failures.end() && query.getColumn(index + 1).getInt() != 0) {
            passed_.push_back(rows_);
        } else {
            continue;
        }
        facts_.add(facts);
        keys_.push_back(key);
        run_rows_ = ++rows_;
    }
}

void Observations::add_tested(Database& database, std::int64_t run, Confirmation confirmation) {
    const std::string sql = confirmation.condition;
    try {
        // The file may come from anywhere.
        Condition condition(sql, Condition::Scope::kVector);
        check_run_condition(database, run, sql);
        tested_.push_back({std::move(confirmation), std::move(condition)});
    } catch (const InputError&) {
        return;
    }
    SQLite::Statement query(database,
                            fmt::format("SELECT vector_key FROM facts WHERE run = {} AND ({}\n) ORDER BY 1", run, sql));
    while (query.executeStep()) {
        const VectorKey key = query.getColumn(0).getInt64();
        if (const auto found = std::ranges::lower_bound(keys_, key); found != keys_.end() && *found == key) {
            tested_.back().rows.push_back(found - keys_.begin());
        }
    }
}

Row Observations::add(const Vector& vector) {
    facts_.add(facts_of(vector));
    table_.reset();
    for (Tested& one : tested_) {
        one.rows.insert(one.rows.end(), one.condition.holds(vector) ? 1 : 0, rows_);
    }
    return rows_++;
}

void Observations::observe(Row row, const Vector& vector, const Result& result) {
    if (is_failure(result.status)) {
        failures_.try_emplace(row, 0, vector, result);
    } else if (result.status == Status::kPass && !result.weak) {
        passed_.insert(std::ranges::lower_bound(passed_, row), row);
    }
}

const FactTable& Observations::table() {
    return table_ ? *table_ : table_.emplace(facts_.build());
}

Rows Observations::judged() const {
    Rows failed;
    std::ranges::transform(failures_, std::back_inserter(failed), [](const auto& entry) { return entry.first; });
    return rows_of_either(passed_, failed);
}

}  // namespace sweep::mining
