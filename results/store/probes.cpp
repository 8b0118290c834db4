#include "results/store/probes.h"

#include <fmt/format.h>

#include <map>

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

std::vector<std::pair<VectorKey, Confirmation>> read_confirmations(Database& database, std::int64_t run) {
    // Format 2 has no phrase.
    SQLite::Statement row(
        database, fmt::format("SELECT origin_key, condition, words, coalesce(phrase, 'when ' || words), evidence, "
                              "status, blame FROM experiments e JOIN results r ON r.run = e.run AND vector_key = "
                              "origin_key WHERE e.run = {} ORDER BY e.rowid",
                              run));
    std::vector<std::pair<VectorKey, Confirmation>> list;
    while (row.executeStep()) {
        auto& [origin, one] = list.emplace_back();
        read_row(row, origin, one.condition, one.words, one.phrase, one.evidence, one.status, one.blame);
    }
    return list;
}

}  // namespace

void store_probe(Database& database, std::int64_t run, const Probe& probe) {
    const VectorKey key = ResultWriter(database).add_vector(probe.vector);
    SQLite::Statement insert(database,
                             "INSERT INTO probes SELECT ?1, ?2, coalesce(max(step) + 1, 0), ?3, ?4, ?5, ?6, ?7, ?8, "
                             "?9, ?10, ?11 FROM probes WHERE run = ?1 AND origin_key = ?2");
    std::apply([&](const auto&... fields) { execute_with(insert, run, probe.origin, key, probe.role, fields...); },
               probe_fields(probe.result));
}

void store_shrunk(Database& database, std::int64_t run, const Vector& vector, const Result& result) {
    if (const VectorKey key = ResultWriter(database).add_vector(vector); !find_probe(database, key, run)) {
        store_probe(database, run, {vector, result, ProbeRole::kShrunk, key});
    }
}

std::vector<Probe> probes_of(Database& database, std::int64_t run) {
    SQLite::Statement row(database, fmt::format("SELECT origin_key, vector_key, vector, role, {} FROM probes p JOIN "
                                                "vectors v ON v.key = vector_key WHERE run = {} ORDER BY p.rowid",
                                                kProbeFields, run));
    std::vector<Probe> probes;
    for (std::string json; row.executeStep();) {
        Probe& probe = probes.emplace_back();
        std::apply([&](auto&... fields) { read_row(row, probe.origin, probe.key, json, probe.role, fields...); },
                   probe_fields(probe.result));
        probe.vector = parse_vector_text(json);
    }
    return probes;
}

void store_confirmation(Database& database, std::int64_t run, VectorKey origin, const Confirmation& confirmation) {
    SQLite::Statement insert(database, "INSERT OR REPLACE INTO experiments VALUES (?, ?, ?, ?, ?, coalesce(?, ''))");
    execute_with(insert, run, origin, confirmation.condition, confirmation.words, confirmation.evidence,
                 confirmation.phrase);
}

std::vector<Confirmation> confirmations_of(Database& database, std::int64_t run) {
    std::vector<Confirmation> list;
    for (auto& [origin, confirmation] : read_confirmations(database, run)) {
        list.push_back(std::move(confirmation));
    }
    return list;
}

void copy_probes(Database& source, std::int64_t source_run, Database& database, std::int64_t run) {
    std::map<VectorKey, VectorKey> new_keys;
    const auto new_key = [&](VectorKey origin) {
        if (!new_keys.contains(origin)) {
            const SQLite::Column json =
                source.execAndGet(fmt::format("SELECT vector FROM vectors WHERE key = {}", origin));
            new_keys[origin] = ResultWriter(database).add_vector(parse_vector_text(json.getString()));
            // The part may have been merged before, with fewer.
            database.exec(fmt::format("DELETE FROM probes WHERE run = {} AND origin_key = {}", run, new_keys[origin]));
        }
        return new_keys[origin];
    };
    for (Probe& probe : probes_of(source, source_run)) {
        probe.origin = new_key(probe.origin);
        store_probe(database, run, probe);
    }
    for (const auto& [origin, confirmation] : read_confirmations(source, source_run)) {
        store_confirmation(database, run, new_key(origin), confirmation);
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
