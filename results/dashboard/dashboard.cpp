#include "results/dashboard/dashboard.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "results/compare/side_by_side.h"
#include "results/dashboard/accuracy_data.h"
#include "results/dashboard/op_details.h"
#include "results/dashboard/vector_list.h"
#include "results/reports/rates_json.h"
#include "results/triage/owners.h"
#include "results/triage/triage.h"

namespace sweep {
namespace {

// These keep the first page small, whatever the run holds.
constexpr std::size_t kMostGroups = 100;
constexpr std::size_t kMostTallyEntries = 50;
constexpr std::size_t kMostTextBytes = 600;

// [text, count] pairs, the commonest first. As an object's keys, users' texts could name JavaScript's own properties.
Json tally_json(const Tally& tally) {
    std::vector<std::pair<std::string, std::int64_t>> entries;
    for (const auto& [text, count] : commonest_first(tally, kMostTallyEntries)) {
        entries.emplace_back(cut(text, kMostTextBytes), count);
    }
    return entries;
}

// Also tells the members that are listed which group they are in.
Json group_json(const FailureGroup& group, const std::string& label, VectorList& list) {
    std::int64_t newly_failing = 0;
    for (const VectorKey key : group.members) {
        if (const auto listed = list.vectors.find(key); listed != list.vectors.end()) {
            Listing& listing = listed->second;
            listing.finding = label;
            newly_failing += std::ranges::count(listing.changes, ChangeKind::kNewlyFailing,
                                                &std::pair<ChangeKind, std::string>::first);
        }
    }
    return {{"label", label},
            {"count", group.members.size()},
            {"newly_failing", newly_failing},
            {"outcome", describe_outcome(group)},
            {"message", cut(group.message, kMostTextBytes)},
            {"damage", cut(group.damage, kMostTextBytes)},
            {"expected", cut(group.expected, kMostTextBytes)},
            {"ops", group.ops},
            {"owner", group.owner},
            {"example", group.example}};
}

// For each run of `sides`: how many of the finding's vectors fail there, and how many have a verdict.
Json targets_with(const Finding& finding, const SideBySide& sides) {
    const auto found = std::ranges::find_if(sides.findings, [&](const SharedFinding& shared) {
        return std::ranges::includes(shared.finding.members, finding.members);
    });
    return found == sides.findings.end()
               ? Json()
               : Json{{"own_failed", found->counts.own_failed}, {"own_judged", found->counts.own_judged}};
}

void add_findings(Json& overview, const Triage& causes, const SideBySide& sides, VectorList& list) {
    Json& findings = overview["findings"] = Json::array();
    for (const Finding& finding : causes.findings) {
        Json json = group_json(finding, std::to_string(findings.size() + 1), list);
        json["condition"] = finding.condition;
        json["words"] = finding.words;
        json.update({{"id", finding.id},
                     {"title", finding.title},
                     {"tentative", finding.standing == Standing::kGuess},
                     {"standing", name_of(finding.standing)},
                     {"evidence", finding.evidence},
                     {"since",
                      {{"run", finding.first_seen.run},
                       {"time", finding.first_seen.time},
                       {"commit", finding.first_seen.commit}}},
                     {"targets", targets_with(finding, sides)}});
        json["counts"] = {{"failed", finding.figures.failed},
                          {"matched", finding.figures.matched},
                          {"failed_elsewhere", finding.figures.failed_elsewhere},
                          {"elsewhere", finding.figures.elsewhere}};
        findings.push_back(std::move(json));
    }
    const auto add_groups = [&](const char* label, const std::vector<FailureGroup>& groups) {
        Json shown = Json::array();
        std::size_t count = 0;
        for (const FailureGroup& group : groups) {
            Json json = group_json(group, label, list);
            count += group.members.size();
            if (shown.size() < kMostGroups) {
                shown.push_back(std::move(json));
            }
        }
        overview[label] = {{"count", count}, {"groups", std::move(shown)}};
    };
    add_groups("unexplained", causes.unexplained);
    add_groups("unstable", causes.unstable);
}

Json diff_json(const Diff& diff) {
    Json kinds = Json::array();
    for (std::size_t index = 0; index < diff.changes.size(); ++index) {
        const auto kind = static_cast<ChangeKind>(index);
        kinds.push_back({{"name", name_of(kind)}, {"words", words_of(kind)}, {"count", diff.of(kind).size()}});
    }
    return {{"base", run_json(diff.base)},
            {"before", {{"passed", diff.passed_before}, {"judged", diff.compared}}},
            {"after", {{"passed", diff.passed_after}, {"judged", diff.compared}}},
            {"newly_run", diff.newly_run},
            {"new_unexpected", diff.new_unexpected_failures()},
            {"kinds", std::move(kinds)}};
}

Json nights_json(const History& history) {
    Json nights = Json::array();
    for (const Night& night : history.nights) {
        Json json = run_json(night.run);
        json.update({{"passed", night.rate.passed}, {"judged", night.rate.judged}, {"red", night.red}});
        nights.push_back(std::move(json));
    }
    return nights;
}

std::int64_t changes_of_op(const std::optional<Diff>& diff, ChangeKind kind, const std::string& op) {
    return diff ? std::ranges::count(diff->of(kind), op, &Change::op) : 0;
}

}  // namespace

std::filesystem::path write_dashboard(Database& database, const Run& run, const DashboardOptions& options) {
    const Owners owners(options.owners);
    const Rates rates = count_rates(database, run.number);
    const std::optional<Run> base = options.base ? options.base : previous_run(database, run);
    const std::optional<Diff> diff = base ? std::optional(diff_runs(database, *base, run)) : std::nullopt;
    Site site(options.folder, fmt::format("{} {} {}", run.uuid, rates.counts.total(), base ? base->number : 0));

    VectorList list = choose_vectors(database, run, diff);
    const History history = read_history(database, run, options.nights, list.keys());
    Json overview{{"run", run_json(run)},
                  {"total", counts_json(rates.counts)},
                  {"results", rates.counts.total()},
                  {"notes", run_notes(database, run.number)},
                  {"not_run", tally_json(rates.not_run_reasons)},
                  {"unjudged", unjudged_json(rates.unjudged)},
                  {"warnings", tally_json(rates.warnings)},
                  {"expected_failures", tally_json(rates.expected_failures)},
                  {"unexpected_passes", tally_json(rates.unexpected_passes)},
                  {"diff", diff ? diff_json(*diff) : Json()},
                  {"runs", nights_json(history)},
                  {"statuses", status_names()},
                  {"unlisted", list.left_out},
                  {"vectors_per_file", VectorList::kVectorsPerFile}};
    const std::vector<Run> targets = other_targets_of(database, run);
    const SideBySide sides = targets.size() > 1 ? set_side_by_side(database, targets) : SideBySide{};
    overview["targets"] = targets.size() > 1 ? side_by_side_json(sides) : Json();
    Triage causes = triage(database, run.number);
    owners.assign(database, run.number, causes);
    add_findings(overview, causes, sides, list);
    std::map<std::string, std::int64_t> listed = write_vectors(site, database, run, list, history, options.database);

    write_accuracy(site, database, run, diff);
    const Json details = op_details(database, run, history);
    Json& ops = overview["ops"] = Json::array();
    for (const auto& [name, counts] : rates.groups) {
        site.add_data(fmt::format("op-{}", ops.size()), details.at(name));
        Json op = counts_json(counts);
        op.update({{"name", name},
                   {"listed", listed[name]},
                   {"newly_failing", changes_of_op(diff, ChangeKind::kNewlyFailing, name)},
                   {"fixed", changes_of_op(diff, ChangeKind::kFixed, name)}});
        for (const Rate& rate : history.op_rates.at(name)) {
            op["trend"].push_back({rate.passed, rate.judged});
        }
        ops.push_back(std::move(op));
    }
    site.add_data("overview", overview);
    return site.publish();
}

}  // namespace sweep
