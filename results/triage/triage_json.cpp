#include <nlohmann/json.hpp>

#include "results/triage/triage.h"
#include "sweeps/json/json_input.h"

namespace sweep {
namespace {

Json text_or_null(std::string_view text) {
    return text.empty() ? Json() : Json(text);
}

Json group_json(const FailureGroup& group, const Run& run, const std::string& database) {
    Json intervals = Json::array();
    for (const Interval& interval : group.intervals) {
        intervals.push_back({interval.low, interval.high});
    }
    return {{"count", group.members.size()},
            {"status", name_of(group.status)},
            {"stage", text_or_null(group.stage ? name_of(*group.stage) : "")},
            {"message", text_or_null(group.message)},
            {"pattern", text_or_null(group.pattern)},
            {"damage", text_or_null(group.damage)},
            {"classes", group.classes},
            {"intervals", intervals},
            {"unlike", group.unlike},
            {"other_outcomes", group.other_outcomes},
            {"blame", text_or_null(group.blame ? name_of(*group.blame) : "")},
            {"owner", text_or_null(group.owner)},
            {"expected", text_or_null(group.expected)},
            {"ops", group.ops},
            {"call_sites", group.call_sites},
            {"example", group.example},
            {"rerun", rerun_line(run, group.example, database)}};
}

}  // namespace

std::string triage_json(const Triage& triage, const std::vector<WarningGroup>& warnings,
                        const std::vector<std::string>& notes, const Run& run, const std::string& database) {
    Json json{{"run", run.number},
              {"device", run.device},
              {"platform", text_or_null(run.platform)},
              {"judged", triage.judged},
              {"failures", triage.failures},
              {"probes", triage.probes},
              {"findings", Json::array()},
              {"unexplained", Json::array()},
              {"unstable", Json::array()},
              {"warnings", Json::array()},
              {"notes", notes}};
    for (const Finding& finding : triage.findings) {
        Json entry = group_json(finding, run, database);
        entry.update({{"title", finding.title},
                      {"condition", finding.condition},
                      {"words", describe_counts(finding)},
                      {"failed", finding.figures.failed},
                      {"matched", finding.figures.matched},
                      {"failed_elsewhere", finding.figures.failed_elsewhere},
                      {"elsewhere", finding.figures.elsewhere},
                      {"rivals", finding.figures.rivals},
                      {"id", finding.id},
                      {"confirmed", finding.standing == Standing::kConfirmed},
                      {"measured", finding.standing == Standing::kMeasured},
                      {"tentative", finding.standing == Standing::kGuess},
                      {"evidence", finding.evidence},
                      {"first_seen",
                       {{"run", finding.first_seen.run},
                        {"time", text_or_null(finding.first_seen.time)},
                        {"commit", text_or_null(finding.first_seen.commit)}}},
                      {"arguments", finding.figures.arguments}});
        json["findings"].push_back(std::move(entry));
    }
    for (const FailureGroup& group : triage.unexplained) {
        json["unexplained"].push_back(group_json(group, run, database));
    }
    for (const FailureGroup& group : triage.unstable) {
        json["unstable"].push_back(group_json(group, run, database));
    }
    for (const auto& [warning, count, ops, example] : warnings) {
        json["warnings"].push_back({{"warning", warning}, {"count", count}, {"ops", ops}, {"example", example}});
    }
    return dump_json(json);
}

}  // namespace sweep
