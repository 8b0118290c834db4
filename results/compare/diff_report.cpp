#include "results/compare/diff_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "results/reports/rates_json.h"

namespace sweep {
namespace {

using Ungrouped = std::map<VectorKey, const Change*>;

// Takes the new failures that are among the group's members out of `ungrouped`.
NewFailures claim(const FailureGroup& group, Ungrouped& ungrouped) {
    // Beside the damage, a message with its numbers masked ("N of N wrong") says nothing.
    const bool message_helps = group.damage.empty() && !group.message.empty();
    NewFailures claimed{.outcome = describe_outcome(group) + (message_helps ? ": " + group.message : ""),
                        .damage = group.damage,
                        .expected = !group.expected.empty()};
    std::set<std::string> ops;
    for (const VectorKey key : group.members) {
        if (const auto node = ungrouped.extract(key)) {
            const Change& change = *node.mapped();
            ops.insert(change.op);
            claimed.ids.push_back(change.id);
            claimed.example = claimed.example.empty() || change.id == group.example ? change.id : claimed.example;
        }
    }
    claimed.ops.assign(ops.begin(), ops.end());
    return claimed;
}

Json change_json(const Change& change) {
    const auto status = [](const std::optional<Status>& value) { return value ? Json(name_of(*value)) : Json(); };
    Json json{{"id", change.id},
              {"op", change.op},
              {"dtype", change.dtype},
              {"params", parse_json(change.params)},
              {"before", status(change.before)},
              {"after", status(change.after)},
              {"expected", change.expected},
              {"detail", change.detail},
              {"ranges", ranges_json(change.ranges)}};
    if (const std::optional<InputChanges>& inputs = change.inputs) {
        for (const auto& [name, group] :
             {std::pair("better", &inputs->better), {"worse", &inputs->worse}, {"outside", &inputs->outside}}) {
            json[name] = group->count;
            Json& where = json[std::string(name) + "_inputs"] = Json::array();
            for (const auto& [low, high] : group->where) {
                where.push_back({low, high});
            }
        }
    }
    if (change.cost) {
        json.update({{"instructions_before", change.cost->first}, {"instructions_after", change.cost->second}});
    }
    return json;
}

}  // namespace

std::vector<NewFailures> group_new_failures(const Diff& diff, const Triage& triage) {
    Ungrouped ungrouped;
    for (const Change& change : diff.of(ChangeKind::kNewlyFailing)) {
        ungrouped.emplace(change.key, &change);
    }
    std::vector<NewFailures> groups;
    for (const Finding& finding : triage.findings) {
        NewFailures& group = groups.emplace_back(claim(finding, ungrouped));
        group.id = finding.id;
        group.title = finding.title;
        group.condition = finding.condition;
        group.counts = describe_counts(finding);
    }
    for (const FailureGroup& group : triage.unexplained) {
        groups.push_back(claim(group, ungrouped));
    }
    std::erase_if(groups, [](const NewFailures& group) { return group.ids.empty(); });
    std::ranges::stable_sort(
        groups, {}, [](const NewFailures& group) { return std::pair(group.expected, -std::ssize(group.ids)); });
    return groups;
}

std::string describe_rates(const Diff& diff) {
    if (diff.compared == 0) {
        return "no vector was judged in both runs";
    }
    const auto rate = [&](std::int64_t passed) {
        return fmt::format("{} ({} of {})", format_rate(passed, diff.compared), with_commas(passed),
                           with_commas(diff.compared));
    };
    return fmt::format("pass rate {}, was {}, over the vectors judged in both", rate(diff.passed_after),
                       rate(diff.passed_before));
}

Json ranges_json(const std::vector<ChangedRange>& ranges) {
    const auto figures = [](const ErrorBand& band) {
        return Json{
            {"max_ulp_error", band.max_ulp_error}, {"mean_ulp_error", band.mean_ulp_error}, {"lost", band.lost}};
    };
    Json list = Json::array();
    for (const auto& [before, after] : ranges) {
        list.push_back({{"inputs", {after.inputs.low, after.inputs.high}},
                        {"before", figures(before)},
                        {"after", figures(after)}});
    }
    return list;
}

std::string diff_json(const Diff& diff, const std::vector<NewFailures>& groups, const std::string& database) {
    Json json{{"run", run_json(diff.run)},
              {"base", diff.base.number == 0 ? Json() : run_json(diff.base)},
              {"compared", diff.compared},
              {"passed_before", diff.passed_before},
              {"passed_after", diff.passed_after},
              {"newly_run", diff.newly_run},
              {"new_unexpected_failures", diff.new_unexpected_failures()},
              {"findings", Json::array()}};
    for (std::size_t index = 0; index < diff.changes.size(); ++index) {
        Json& list = json[std::string(kNames<ChangeKind>.at(index))] = Json::array();
        for (const Change& change : diff.changes.at(index)) {
            list.push_back(change_json(change));
        }
    }
    const auto or_null = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
    for (const NewFailures& group : groups) {
        json["findings"].push_back({{"outcome", group.outcome},
                                    {"id", or_null(group.id)},
                                    {"title", or_null(group.title)},
                                    {"condition", or_null(group.condition)},
                                    {"counts", or_null(group.counts)},
                                    {"damage", or_null(group.damage)},
                                    {"expected", group.expected},
                                    {"ops", group.ops},
                                    {"ids", group.ids},
                                    {"rerun", rerun_line(diff.run, group.example, database)}});
    }
    return dump_json(json);
}

}  // namespace sweep
