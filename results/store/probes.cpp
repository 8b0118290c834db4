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
    SQLite::Statement row(database, fmt::format("SELECT origin_key, vector, role, {} FROM probes p JOIN vectors v ON "
                                                "v.key = vector_key WHERE run = {} ORDER BY origin_key, step",
                                                kProbeFields, run));
    std::vector<Experiment> experiments;
    for (VectorKey origin = 0, last = 0; row.executeStep(); last = origin) {
        Probe probe;
        std::string json;
        std::apply([&](auto&... fields) { read_row(row, origin, json, probe.role, fields...); },
                   probe_fields(probe.result));
        probe.vector = parse_vector_text(json);
        if (experiments.empty() || origin != last) {
            experiments.emplace_back();
        }
        experiments.back().push_back(std::move(probe));
    }
    return experiments;
}

}  // namespace

std::vector<Experiment> experiments_of(Database& database, std::int64_t run) {
    std::vector<Experiment> experiments = read_probes(database, run);
    std::erase_if(experiments, [](const Experiment& experiment) {
        return experiment[0].role != ProbeRole::kRun || !is_failure(experiment[0].result.status);
    });
    return experiments;
}

void store_experiment(Database& database, std::int64_t run, const Experiment& experiment) {
    ResultWriter writer(database);
    const VectorKey origin = writer.add_vector(experiment.at(0).vector);
    database.exec(fmt::format("DELETE FROM probes WHERE run = {} AND origin_key = {}", run, origin));
    SQLite::Statement insert(database, "INSERT INTO probes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    for (std::int64_t step = 0; const Probe& probe : experiment) {
        int index = 0;
        const auto bind = [&](const auto&... values) { (bind_value(insert, ++index, values), ...); };
        bind(run, origin, step++, writer.add_vector(probe.vector), probe.role);
        std::apply(bind, probe_fields(probe.result));
        insert.exec();
        insert.reset();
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
