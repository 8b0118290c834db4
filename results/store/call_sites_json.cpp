#include "results/store/call_sites_json.h"

#include <nlohmann/json.hpp>

#include "sweeps/import/call_sites.h"

namespace sweep {

std::string call_sites_json(const std::vector<std::string>& sites) {
    return sites.empty() ? "" : dump_json(sites);
}

std::vector<std::string> call_sites_of(const Result& result) {
    return result.call_sites.empty() ? std::vector<std::string>{} : parse_call_sites(parse_json(result.call_sites));
}

std::vector<std::string> stored_call_sites(Database& database, VectorId id) {
    SQLite::Statement row(
        database,
        "SELECT call_sites FROM facts WHERE run IN (SELECT run FROM runs) AND vector_key = "
        "(SELECT key FROM vectors WHERE id = ?) AND call_sites IS NOT NULL ORDER BY run DESC LIMIT 1");
    row.bind(1, id_text(id));
    return call_sites_of(Result{.call_sites = row.executeStep() ? row.getColumn(0).getString() : ""});
}

}  // namespace sweep
