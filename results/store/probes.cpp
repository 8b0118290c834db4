#include "results/store/probes.h"

#include <fmt/format.h>

#include "results/store/binding.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

constexpr std::string_view kProbeFields = "status, stage, blame, message, wrong, worst, damage";

template <typename SomeResult>
auto probe_fields(SomeResult& result) {
    return std::tie(result.status, result.stage, result.blame, result.message, result.wrong, result.worst,
                    result.damage);
}

std::vector<Experiment> read_probes(Database& database, std::int64_t run) {
    SQLite::Statement row(database,
                          fmt::format("SELECT origin_key, condition, words, evidence, vector, role, {} FROM probes p "
                                      "JOIN vectors v ON v.key = vector_key LEFT JOIN experiments USING (run, "
                                      "origin_key) WHERE run = {} ORDER BY origin_key, step",
                                      kProbeFields, run));
    std::vector<Experiment> experiments;
    for (VectorKey origin = 0, last = 0; row.executeStep(); last = origin) {
        Experiment next;
        Probe probe;
        std::string json;
        std::apply(
            [&](auto&... fields) {
                read_row(row, origin, next.condition, next.words, next.evidence, json, probe.role, fields...);
            },
            probe_fields(probe.result));
        probe.vector = parse_vector_text(json);
        if (experiments.empty() || origin != last) {
            experiments.push_back(std::move(next));
        }
        experiments.back().probes.push_back(std::move(probe));
    }
    return experiments;
}

}  // namespace

std::vector<Experiment> experiments_of(Database& database, std::int64_t run) {
    std::vector<Experiment> experiments = read_probes(database, run);
    std::erase_if(experiments, [](const Experiment& one) { return one.probes[0].role != ProbeRole::kRun; });
    return experiments;
}

void store_experiment(Database& database, std::int64_t run, const Experiment& experiment) {
    ResultWriter writer(database);
    const VectorKey origin = writer.add_vector(experiment.probes.at(0).vector);
    for (const char* table : {"probes", "experiments"}) {
        database.exec(fmt::format("DELETE FROM {} WHERE run = {} AND origin_key = {}", table, run, origin));
    }
    const auto insert = [&](SQLite::Statement& statement, const auto&... values) {
        int index = 0;
        (bind_value(statement, ++index, values), ...);
        statement.exec();
        statement.reset();
    };
    SQLite::Statement probes(database, "INSERT INTO probes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    for (std::int64_t step = 0; const Probe& probe : experiment.probes) {
        const VectorKey key = writer.add_vector(probe.vector);
        std::apply([&](const auto&... fields) { insert(probes, run, origin, step++, key, probe.role, fields...); },
                   probe_fields(probe.result));
    }
    if (!experiment.condition.empty()) {
        SQLite::Statement conclusion(database, "INSERT INTO experiments VALUES (?, ?, ?, ?, ?)");
        insert(conclusion, run, origin, experiment.condition, experiment.words, experiment.evidence);
    }
}

void store_shrunk(Database& database, std::int64_t run, const Vector& vector, const Result& result) {
    if (!find_probe(database, ResultWriter(database).add_vector(vector), run)) {
        store_experiment(database, run, {{{vector, result, ProbeRole::kShrunk}}});
    }
}

void copy_probes(Database& source, std::int64_t source_run, Database& database, std::int64_t run) {
    for (const Experiment& experiment : read_probes(source, source_run)) {
        store_experiment(database, run, experiment);
    }
}

std::optional<ProbeResult> find_probe(Database& database, VectorKey key, std::optional<std::int64_t> run) {
    SQLite::Statement row(database, fmt::format("SELECT run, {} FROM probes p WHERE vector_key = ?1 AND run = "
                                                "coalesce(?2, run) ORDER BY run DESC, role != 'shrunk' LIMIT 1",
                                                kProbeFields));
    bind_value(row, 1, key);
    bind_value(row, 2, run);
    if (!row.executeStep()) {
        return std::nullopt;
    }
    ProbeResult found;
    std::apply([&](auto&... fields) { read_row(row, found.run, fields...); }, probe_fields(found.result));
    return found;
}

}  // namespace sweep
