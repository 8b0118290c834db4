#include "results/triage/finding_history.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "results/conditions/condition.h"
#include "results/store/binding.h"
#include "results/store/series.h"
#include "results/triage/stored_findings.h"
#include "shard_spec/error.h"

namespace sweep {
namespace {

// The hash of what it says, so that another database names the same finding alike. An op's measured fault keeps its
// name when another dtype joins it. `clashes` tells apart findings that say the same.
std::string own_id(const Finding& finding, int clashes = 0) {
    constexpr std::size_t kDigits = 6;
    const bool is_ops_own = finding.standing == Standing::kMeasured && finding.ops.size() == 1;
    std::string text = fmt::format("{} {}", finding.blame ? name_of(*finding.blame) : "",
                                   is_ops_own ? finding.ops[0] : finding.condition);
    for (; clashes > 0; --clashes) {
        text += name_of(finding.status);
    }
    return "F-" + id_text(vector_id(text)).substr(0, kDigits);
}

// The failures of the run that a stored finding would name.
std::vector<VectorKey> failures_meeting(Database& database, std::int64_t run, const Finding& old) {
    try {
        // The file may come from anywhere.
        const Condition checked(old.condition, Condition::Scope::kVector);
    } catch (const InputError&) {
        return {};
    }
    SQLite::Statement row(database,
                          fmt::format("SELECT vector_key FROM facts WHERE run = {} AND status NOT IN ('pass', "
                                      "'invalid', 'not_run') AND blame IS ? AND ({}\n) ORDER BY 1",
                                      run, old.condition));
    bind_value(row, 1, old.blame);
    std::vector<VectorKey> keys;
    while (row.executeStep()) {
        keys.push_back(row.getColumn(0).getInt64());
    }
    return keys;
}

// Each takes the id of a stored finding with its name, or else of one that names half or more of the same failures.
void inherit(Database& database, std::int64_t run, const std::vector<Finding>& stored,
             const std::vector<Finding*>& heirs, std::set<std::string>& taken) {
    const auto bequeath = [&](const Finding& old, Finding& heir) {
        // A finding of several outcomes may be led by any of them.
        if (heir.id.empty() && old.blame == heir.blame && (old.status == heir.status || !heir.other_outcomes.empty()) &&
            taken.insert(old.id).second) {
            heir.id = old.id;
            heir.first_seen = old.expected.empty() || !heir.expected.empty() ? old.first_seen : heir.first_seen;
        }
    };
    for (Finding* heir : heirs) {
        const std::string id = own_id(*heir);
        for (const Finding& old : stored) {
            if (old.id == id || old.condition == heir->condition) {
                bequeath(old, *heir);
            }
        }
    }
    // Each takes a query.
    constexpr int kMostCompared = 64;
    for (int compared = 0; const Finding& old : stored) {
        const auto named = !taken.contains(old.id) && compared++ < kMostCompared ? failures_meeting(database, run, old)
                                                                                 : std::vector<VectorKey>{};
        for (auto heir = heirs.begin(); heir != heirs.end() && !named.empty(); ++heir) {
            const auto is_named = [&](VectorKey key) { return std::ranges::binary_search(named, key); };
            if (2 * std::ranges::count_if((*heir)->members, is_named) >=
                std::max(std::ssize(named), std::ssize((*heir)->members))) {
                bequeath(old, **heir);
            }
        }
    }
}

// How often findings showed in one run.
struct Showings {
    // Of the vectors that meet the condition, the share that failed in the finding's way. Empty if none was judged.
    // What is red now and was excused before is news.
    std::optional<double> share_of(const Finding& finding) {
        const std::string judged = fmt::format("facts WHERE run = {} AND status NOT IN ('invalid', 'not_run')", run);
        // An op's own fault is sought among that op's vectors alone, or the time would grow with findings times
        // vectors.
        const bool is_ops_own = finding.blame == Blame::kOp && finding.ops.size() == 1;
        if (is_ops_own && keys_of_op.empty()) {
            SQLite::Statement of_op(database,
                                    fmt::format("SELECT op, group_concat(vector_key) FROM {} GROUP BY op", judged));
            while (of_op.executeStep()) {
                keys_of_op[of_op.getColumn(0).getString()] = of_op.getColumn(1).getString();
            }
        }
        SQLite::Statement row(database,
                              fmt::format("SELECT avg(status != 'pass' AND status = coalesce(?, status) AND "
                                          "coalesce(blame = ?, 1) AND (? OR expected IS NULL)) "
                                          "FROM {} AND ({}\n){}",
                                          judged, finding.condition,
                                          is_ops_own ? " AND vector_key IN (" + keys_of_op[finding.ops[0]] + ")" : ""));
        bind_value(row, 1, finding.other_outcomes.empty() ? std::optional(finding.status) : std::nullopt);
        bind_value(row, 2, finding.blame);
        bind_value(row, 3, finding.expected.empty() ? 0 : 1);
        row.executeStep();
        return row.getColumn(0).isNull() ? std::nullopt : std::optional(row.getColumn(0).getDouble());
    }

    Database& database;
    std::int64_t run;
    std::map<std::string, std::string> keys_of_op{};
};

}  // namespace

void trace_findings(Database& database, const Run& run, std::vector<Finding>& findings) {
    // Those whose history may go further back.
    std::vector<Finding*> open;
    for (Finding& finding : findings) {
        finding.first_seen = {run.number, run.started_at, run.git_commit};
        open.push_back(&finding);
    }
    std::vector<Run> runs = series_of(database, run);
    std::erase_if(runs, [&](const Run& other) { return other.number > run.number; });
    std::set<std::string> taken;
    Showings now{database, run.number};
    std::map<const Finding*, std::optional<double>> shares_now;
    for (auto earlier = runs.rbegin(); earlier != runs.rend() && !open.empty(); ++earlier) {
        inherit(database, run.number, read_findings(database, earlier->number), open, taken);
        Showings before{database, earlier->number};
        // It showed if its vectors failed at least half as often as they do now. A run that judged none of them neither
        // extends its history nor ends it.
        std::erase_if(open, [&](Finding* finding) {
            const bool is_asked = finding->id.empty() && earlier->number != run.number;
            const std::optional<double> then = is_asked ? before.share_of(*finding) : std::nullopt;
            if (then > 0 && !shares_now.contains(finding)) {
                shares_now[finding] = now.share_of(*finding);
            }
            const bool showed = then > 0 && 2 * *then >= shares_now[finding];
            if (showed) {
                finding->first_seen = {earlier->number, earlier->started_at, earlier->git_commit};
            }
            return !finding->id.empty() || (then && !showed);
        });
    }
    for (Finding& finding : findings) {
        for (int clashes = 0; finding.id.empty(); ++clashes) {
            finding.id = taken.insert(own_id(finding, clashes)).second ? own_id(finding, clashes) : "";
        }
    }
}

}  // namespace sweep
