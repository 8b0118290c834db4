#include "results/reports/rates_json.h"

#include <nlohmann/json.hpp>
#include "results/reports/combinations.h"
#include "results/store/progress.h"

namespace sweep {

Json run_json(const Run& run) {
    return {{"number", run.number},
            {"state", name_of(run.state)},
            {"device", run.device},
            {"platform", run.platform},
            {"chip", run.chip},
            {"runtime", run.runtime},
            {"runtime_commit", run.runtime_commit},
            {"arch", run.arch},
            {"board", run.board},
            {"grid", run.grid},
            {"usable_l1_bytes", run.usable_l1_bytes ? Json(*run.usable_l1_bytes) : Json()},
            {"series", run.series},
            {"description", describe_device(run)},
            {"seed", run.seed},
            {"host", run.host},
            {"git_commit", run.git_commit},
            {"tags", run.tags},
            {"night", run.night},
            {"partition", {run.partition_index, run.partition_count}},
            {"planned", run.planned},
            {"settings", run.settings},
            {"started_at", run.started_at},
            {"finished_at", run.finished_at}};
}

Json counts_json(const Counts& counts) {
    Json json{{"passed", counts.passed()}, {"judged", counts.judged()},   {"failed", counts.failed()},
              {"red", counts.red},         {"unstable", counts.unstable}, {"weak", counts.weak},
              {"pass_rate", nullptr}};
    if (counts.judged() > 0) {
        json["pass_rate"] = static_cast<double>(counts.passed()) / static_cast<double>(counts.judged());
    }
    for (std::size_t index = 0; index < counts.by_status.size(); ++index) {
        json["statuses"][std::string(kNames<Status>.at(index))] = counts.by_status.at(index);
    }
    return json;
}

Json unjudged_json(const std::vector<Unjudged>& groups) {
    Json list = Json::array();
    for (const Unjudged& group : groups) {
        list.push_back({{"name", group.name},
                        {"ops", group.ops},
                        {"dtypes", group.dtypes},
                        {"judged", group.counts.judged},
                        {"legal", group.counts.legal()},
                        {"causes", Json::object()},
                        {"text", describe(group)}});
        for (const auto& [cause, count] : group.counts.not_run) {
            list.back()["causes"][std::string(cause ? name_of(*cause) : "unknown")] = count;
        }
    }
    return list;
}

Json report_json(Database& database, const Run& run, const RateQuery& query) {
    const Rates rates = count_rates(database, run.number, query);
    const auto [judged, unjudged] = combinations_in(database, run.number);
    const RunTotals totals = totals_of(database, run.number);
    Json groups = Json::array();
    for (const auto& [name, counts] : rates.groups) {
        groups.push_back(counts_json(counts));
        groups.back()["name"] = name;
    }
    return {{"run", run_json(run)},
            {"total", counts_json(rates.counts)},
            {"by", rates.query.by},
            {"groups", groups},
            {"invalid", {{"runtime", rates.runtime_rules}, {"policy", rates.policy_rules}}},
            {"not_run", rates.not_run_reasons},
            {"unjudged", unjudged_json(rates.unjudged)},
            {"combinations", {{"judged", judged}, {"unjudged", unjudged}}},
            {"kernels_ready", {{"ready", totals.kernels_ready}, {"reported", totals.kernels_reported}}},
            {"warnings", rates.warnings},
            {"expected_failures", rates.expected_failures},
            {"unexpected_passes", rates.unexpected_passes},
            {"notes", run_notes(database, run.number)}};
}

}  // namespace sweep
