#include "results/triage/stored_findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "results/store/binding.h"
#include "results/store/progress.h"
#include "results/store/series.h"
#include "sweeps/json/json_input.h"

namespace sweep {
namespace {

// It changes when a result is added, withdrawn or excused, or gets another status.
std::string basis_of(Database& database, std::int64_t run) {
    return database
        .execAndGet(fmt::format("SELECT count(*) || ' ' || total(vector_key * (length(status) + unicode(status) + 7 * "
                                "(expected IS NULL))) FROM results WHERE run = {}",
                                run))
        .getString();
}

template <typename SomeFigures, typename Visit>
void for_each_figure(SomeFigures& figures, const Visit& visit) {
    visit("failed", figures.failed);
    visit("matched", figures.matched);
    visit("failed_elsewhere", figures.failed_elsewhere);
    visit("elsewhere", figures.elsewhere);
    visit("rivals", figures.rivals);
    visit("arguments", figures.arguments);
}

bool is_same_code(const Run& one, const Run& other) {
    const std::string fingerprint = one.setting(kRuntimeFingerprint);
    return (one.device == "model" || (!fingerprint.empty() && fingerprint != kUnknownFingerprint)) &&
           std::ranges::all_of(std::array{kRuntimeFingerprint, kHostFingerprint, kOpsFingerprint, "fault"},
                               [&](const char* name) { return one.setting(name) == other.setting(name); });
}

}  // namespace

void write_findings(Database& database, std::int64_t run, const std::vector<Finding>& findings) {
    if (!is_writable(database)) {
        return;
    }
    WriteTransaction transaction(database);
    database.exec(
        fmt::format("DELETE FROM findings WHERE run = {0}; DELETE FROM finding_members WHERE run = {0}", run));
    SQLite::Statement insert(database, "INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    SQLite::Statement insert_member(database, "INSERT INTO finding_members VALUES (?, ?, ?)");
    Json figures{{"basis", basis_of(database, run)}};
    for (const Finding& finding : findings) {
        for_each_figure(finding.figures, [&](const char* name, const auto& value) { figures[name] = value; });
        execute_with(insert, run, finding.id, finding.condition, finding.status, finding.blame, finding.first_seen.run,
                     finding.first_seen.time, finding.first_seen.commit, finding.title, finding.standing,
                     finding.evidence, finding.words, finding.phrase, dump_json(figures));
        for (const VectorKey key : finding.members) {
            execute_with(insert_member, run, key, finding.id);
        }
    }
    transaction.commit();
}

std::vector<Finding> read_findings(Database& database, std::int64_t run) {
    std::map<std::string, FailureGroup> groups;
    SQLite::Statement member(database,
                             fmt::format("SELECT finding, vector_key, expected FROM finding_members LEFT JOIN "
                                         "results USING (run, vector_key) WHERE run = {} ORDER BY 2",
                                         run));
    while (member.executeStep()) {
        FailureGroup& group = groups[member.getColumn(0).getString()];
        group.members.push_back(member.getColumn(1).getInt64());
        group.expected = member.getColumn(2).getString();
    }
    SQLite::Statement row(
        database, fmt::format("SELECT id, condition, status, blame, first_run, first_time, first_commit, title, "
                              "coalesce(standing, 'guess') AS standing, evidence, words, phrase, "
                              "coalesce(figures, '{{}}') FROM findings WHERE run = {} ORDER BY rowid",
                              run));
    std::vector<Finding> findings;
    for (std::string text; row.executeStep();) {
        Finding& one = findings.emplace_back();
        read_row(row, one.id, one.condition, one.status, one.blame, one.first_seen.run, one.first_seen.time,
                 one.first_seen.commit, one.title, one.standing, one.evidence, one.words, one.phrase, text);
        const Json figures = parse_json(text);
        for_each_figure(one.figures, [&](const char* name, auto& value) { value = figures.value(name, value); });
        one.members = std::move(groups[one.id].members);
        one.expected = groups[one.id].expected;
    }
    return findings;
}

bool has_current_findings(Database& database, std::int64_t run) {
    SQLite::Statement row(database,
                          fmt::format("SELECT figures ->> 'basis' FROM findings WHERE run = {} LIMIT 1", run));
    return row.executeStep() && row.getColumn(0).getString() == basis_of(database, run);
}

std::vector<Confirmation> earlier_confirmations(Database& database, const Run& run) {
    constexpr std::size_t kMostInherited = 32;
    const std::vector<Run> runs = series_of(database, run);
    std::vector<Confirmation> all;
    for (auto earlier = runs.rbegin(); earlier != runs.rend() && all.size() < kMostInherited; ++earlier) {
        if (earlier->number >= run.number || !is_same_code(*earlier, run)) {
            continue;
        }
        for (Confirmation& one : confirmations_of(database, earlier->number)) {
            one.evidence = fmt::format("in run {}, on the same code, {}", earlier->number, one.evidence);
            all.push_back(std::move(one));
        }
    }
    return all;
}

std::optional<std::int64_t> last_run_with_finding(Database& database, const std::string& id) {
    SQLite::Statement query(
        database, "SELECT run FROM findings WHERE id = ? COLLATE NOCASE AND title IS NOT NULL ORDER BY run DESC");
    query.bind(1, id);
    return query.executeStep() ? std::optional(query.getColumn(0).getInt64()) : std::nullopt;
}

}  // namespace sweep
