#include "results/triage/stored_findings.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "results/store/binding.h"
#include "results/store/progress.h"
#include "results/store/series.h"
#include "sweeps/json/json_input.h"

namespace sweep {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(ConditionFigures, failed, matched, failed_elsewhere, elsewhere, rivals,
                                                arguments)

namespace {

// It changes when a result is added, withdrawn or excused, or gets another status.
std::string basis_of(Database& database, std::int64_t run) {
    return database
        .execAndGet(fmt::format("SELECT count(*) || ' ' || total(vector_key * (length(status) + unicode(status) + 7 * "
                                "(expected IS NULL))) FROM results WHERE run = {}",
                                run))
        .getString();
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
        figures.update(finding.figures);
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
        one.figures = parse_json(text);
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

std::vector<Confirmation> confirmations_for(Database& database, const Run& run) {
    // Past this many, no more are inherited.
    constexpr std::size_t kPlenty = 32;
    const std::vector<Run> runs = series_of(database, run);
    std::vector<Confirmation> all = confirmations_of(database, run.number);
    for (auto earlier = runs.rbegin(); earlier != runs.rend() && all.size() < kPlenty; ++earlier) {
        if (earlier->number < run.number && is_same_code(*earlier, run)) {
            for (Confirmation& one : confirmations_of(database, earlier->number)) {
                one.evidence = fmt::format("in run {}, on the same code, {}", earlier->number, one.evidence);
                all.push_back(std::move(one));
            }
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
