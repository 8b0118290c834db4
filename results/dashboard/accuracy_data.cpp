#include "results/dashboard/accuracy_data.h"

#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>

#include "results/compare/diff_report.h"
#include "results/reports/accuracy_report.h"
#include "results/store/accuracy_json.h"
#include "results/store/binding.h"

namespace sweep {
namespace {

// Each is [least input, greatest input, largest ULP error, mean ULP error, lost].
Json bands_json(const Result& result) {
    const Accuracy accuracy = parse_accuracy(result.accuracy).value_or(Accuracy{});
    Json bands = Json::array();
    for (const ErrorBand& band : accuracy.bands) {
        bands.push_back({band.inputs.low, band.inputs.high, band.max_ulp_error, band.mean_ulp_error, band.lost});
    }
    return bands;
}

// Empty unless that run measured the vector as this one does.
std::optional<Result> measured_in(Database& database, const Run& run, VectorKey key) {
    SQLite::Statement query(
        database, "SELECT max_ulp_error, accuracy FROM facts WHERE run = ? AND vector_key = ? AND lost IS NOT NULL");
    query.bind(1, run.number);
    query.bind(2, key);
    if (!query.executeStep()) {
        return std::nullopt;
    }
    Result result;
    read_row(query, result.max_ulp_error, result.accuracy);
    return result;
}

std::map<VectorKey, Json> accuracy_changes(const Diff& diff) {
    std::map<VectorKey, Json> changes;
    for (const ChangeKind kind : {ChangeKind::kLessAccurate, ChangeKind::kMoreAccurate}) {
        for (const Change& change : diff.of(kind)) {
            changes[change.key].push_back(
                {{"kind", name_of(kind)}, {"detail", change.detail}, {"ranges", ranges_json(change.ranges)}});
        }
    }
    return changes;
}

}  // namespace

void write_accuracy(Site& site, Database& database, const Run& run, const std::optional<Diff>& diff) {
    const std::map<VectorKey, Json> changes = diff ? accuracy_changes(*diff) : std::map<VectorKey, Json>{};
    const std::vector<AccuracyRow> rows = accuracy_rows(database, run.number);
    Json list = Json::array();
    Json curves = Json::object();
    int file = 0;
    for (std::size_t index = 0; index < rows.size(); ++index) {
        const AccuracyRow& row = rows[index];
        const std::optional<Result> before = diff ? measured_in(database, diff->base, row.key) : std::nullopt;
        Json json = accuracy_row_json(row);
        json["scalars"] = describe_params(row.params);
        json["changes"] = changes.contains(row.key) ? changes.at(row.key) : Json::array();
        json["max_ulp_error_before"] = before && before->max_ulp_error ? Json(*before->max_ulp_error) : Json();
        json["curves"] = file;
        list.push_back(std::move(json));

        const bool same = before && before->accuracy == row.result.accuracy;
        curves[row.id] = {{"after", bands_json(row.result)},
                          {"before", before && !same ? bands_json(*before) : Json::array()},
                          {"same", same}};
        if (index + 1 == rows.size() || rows[index + 1].op != row.op) {
            site.add_data(fmt::format("curves-{}", file++), curves);
            curves.clear();
        }
    }
    site.add_data("accuracy", list);
}

}  // namespace sweep
