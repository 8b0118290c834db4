#include "results/triage/known_entries.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "results/conditions/condition.h"
#include "results/conditions/known_issues.h"
#include "results/exchange/output_file.h"
#include "results/reports/wording.h"
#include "results/triage/seen_failures.h"
#include "shard_spec/error.h"
#include "sweeps/json/json_input.h"

namespace sweep {
namespace {

// Vectors that step through values are bounded call by call, or the worst call would hide a worsening of the others.
std::string where_of(const Finding& finding, const Vector& vector, const Result& result) {
    if (!twin_fails_too(result.blame) || !tries_values(vector.stimulus)) {
        return finding.condition;
    }
    std::string where =
        fmt::format("dtype = '{}' AND stimulus = '{}'", name_of(vector.dtype), name_of(vector.stimulus.kind));
    if (result.blame == Blame::kPlatform && vector.stimulus.mixes_special_values()) {
        return where;
    }
    where = fmt::format("op = {} AND {}", sql_literal(std::string(vector.op->name)), where);
    where += vector.output_dtype ? fmt::format(" AND output_dtype = '{}'", name_of(*vector.output_dtype)) : "";
    return vector.op->scalars.empty()
               ? where
               : fmt::format("{} AND params = {} AND {}retyped", where, sql_literal(params_json(vector)),
                             scalar_types_json(vector).empty() ? "NOT " : "");
}

// One for each status, stage and blame among the finding's members. They share a reason, so that they stay one finding.
std::vector<Json> entries_for(const Finding& finding, const Members& members) {
    std::map<std::tuple<std::string, bool, Status, std::optional<Stage>, std::optional<Blame>>, Members> ways;
    for (const Failure* one : members) {
        // This seed draws the same inputs again, and needs none of the room that another does.
        const bool by_seed = one->is_measurement() && one->vector.stimulus.kind == Stimulus::Kind::kMagnitudes;
        for (const bool same_seed : std::set{false, by_seed}) {
            const std::string seeds =
                by_seed ? fmt::format(" AND seed {} {}", same_seed ? "=" : "!=", one->vector.seed) : "";
            ways[{where_of(finding, one->vector, one->result) + seeds, same_seed, one->result.status, one->result.stage,
                  one->result.blame}]
                .push_back(one);
        }
    }
    std::vector<Json> entries;
    for (const auto& [way, failures] : ways) {
        entries.emplace_back(bounds_of(failures, std::get<bool>(way)))
            .update({{"where", std::get<0>(way)}, {"reason", finding.title}});
    }
    return entries;
}

// It has the same condition, and no bound but those of `entry`.
bool covers(const Json& listed, const Json& entry) {
    for (const auto& [key, value] : listed.items()) {
        if (key != "reason" && key != "ticket" && key != "flaky" && value != entry.value(key, Json())) {
            return false;
        }
    }
    return listed.contains("where") &&
           (!entry.contains("non_finite") || listed.contains("non_finite") || !listed.contains("max_abs_error"));
}

// A line for each key of an entry, so that its lists do not take a line for each item.
std::string format_file(const Json& json, int depth = 0) {
    constexpr int kDepthOfValues = 3;
    if (depth == kDepthOfValues || !json.is_structured() || json.empty()) {
        return dump_json(json);
    }
    const std::string indent(std::size_t{2} * depth, ' ');
    std::vector<std::string> lines;
    for (const auto& [key, value] : json.items()) {
        lines.push_back(fmt::format("{}  {}{}", indent, json.is_object() ? dump_json(key) + ": " : "",
                                    format_file(value, depth + 1)));
    }
    return fmt::format("{}\n{}\n{}{}", json.is_object() ? '{' : '[', fmt::join(lines, ",\n"), indent,
                       json.is_object() ? '}' : ']');
}

}  // namespace

std::size_t write_known_entries(const std::filesystem::path& path, Database& database, std::int64_t run,
                                const Triage& triage, const std::string& ticket) {
    Json file = Json::object();
    Json entries = Json::array();
    if (std::filesystem::exists(path)) {
        read_json_file(path, kMaxKnownIssuesBytes, [&](const Json& json) {
            expect_keys(json, "the file of known issues", {"target", "skip", "expected_failures"});
            const Run judged = find_run(database, run);
            if (const KnownTarget target = parse_known_target(json); !target.includes(judged.arch, judged.runtime)) {
                throw InputError(fmt::format("it is for {}, and run {} is on {}; choose another file",
                                             target.describe(), run, printable(describe_device(judged))));
            }
            file = json;
            if (const Json* listed = optional_key(json, "expected_failures")) {
                entries = as_array(*listed, "expected_failures");
            }
        });
    }
    const std::size_t before = entries.size();
    const Failures failures = failures_of(database, run);
    for (const Finding& finding : triage.findings) {
        for (Json& entry : entries_for(finding, members_of(failures, finding.members))) {
            if (finding.expected.empty() &&
                std::ranges::none_of(entries, [&](const Json& listed) { return covers(listed, entry); })) {
                entry["ticket"] = ticket;
                entries.push_back(std::move(entry));
            }
        }
    }
    file["expected_failures"] = entries;
    if (entries.size() > before || !std::filesystem::exists(path)) {
        const std::string text = format_file(file) + "\n";
        if (text.size() > kMaxKnownIssuesBytes) {
            throw InputError(fmt::format("{} would pass 1 MiB, which is the most that --known reads", path.string()));
        }
        replace_file(path, text);
    }
    return entries.size() - before;
}

}  // namespace sweep
