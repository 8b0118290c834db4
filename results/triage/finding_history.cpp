#include "results/triage/finding_history.h"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <map>
#include <set>

#include "results/conditions/condition.h"
#include "results/store/binding.h"
#include "results/store/series.h"
#include "shard_spec/error.h"

namespace sweep {
namespace {

struct RememberedFinding {
    std::string id;
    std::string condition;
    Status status;
    std::optional<Blame> blame;
    FirstSeen first_seen;
};

std::vector<RememberedFinding> remembered_in(Database& database, std::int64_t run) {
    SQLite::Statement row(database, fmt::format("SELECT id, condition, status, blame, first_run, first_time, "
                                                "first_commit FROM findings WHERE run = {} ORDER BY rowid",
                                                run));
    std::vector<RememberedFinding> list;
    while (row.executeStep()) {
        auto& [id, condition, status, blame, first] = list.emplace_back();
        read_row(row, id, condition, status, blame, first.run, first.time, first.commit);
    }
    return list;
}

// A finding of several outcomes may be led by any of them.
bool may_end_in(const Finding& finding, Status status) {
    return finding.status == status || !finding.other_outcomes.empty();
}

// SQL for a failure that could be one of the finding's.
std::string fails_like(const Finding& finding) {
    return fmt::format(
        "{} AND {}",
        finding.other_outcomes.empty() ? fmt::format("status = '{}'", name_of(finding.status)) : "status != 'pass'",
        finding.blame ? fmt::format("coalesce(blame, '{0}') = '{0}'", name_of(*finding.blame)) : "1");
}

class FindingTracer {
public:
    FindingTracer(Database& database, const Run& run, std::vector<Finding>& findings) : database_(database), run_(run) {
        for (Finding& finding : findings) {
            finding.first_seen = {run.number, run.started_at, run.git_commit};
            open_.push_back(&finding);
        }
    }

    void trace() {
        std::vector<Run> runs = series_of(database_, run_);
        std::erase_if(runs, [&](const Run& other) { return other.number > run_.number; });
        for (auto run = runs.rbegin(); run != runs.rend() && !open_.empty(); ++run) {
            inherit_from(*run);
            if (run->number != run_.number && !open_.empty()) {
                look_at_results(*run);
            }
        }
    }

    // The hash of what it says, so that another database names the same finding alike.
    void name(Finding& finding) {
        constexpr std::size_t kDigits = 6;
        std::string text = fmt::format(
            "{} {}", finding.blame ? name_of(*finding.blame) : "",
            finding.blame == Blame::kOp && finding.ops.size() == 1 && !finding.intervals.empty() ? finding.ops[0]
                                                                                                 : finding.condition);
        while (finding.id.empty()) {
            const std::string id = "F-" + id_text(vector_id(text)).substr(0, kDigits);
            finding.id = taken_.insert(id).second ? id : "";
            text += name_of(finding.status);
        }
    }

private:
    void inherit_from(const Run& run) {
        const std::vector<RememberedFinding> earlier = remembered_in(database_, run.number);
        // Equal conditions first: they need no query, and must not lose their id to a near one.
        for (const bool by_text : {true, false}) {
            for (const RememberedFinding& old : earlier) {
                const auto heir = std::ranges::find_if(open_, [&](const Finding* finding) {
                    return !taken_.contains(old.id) && old.blame == finding->blame &&
                           may_end_in(*finding, old.status) &&
                           (by_text ? old.condition == finding->condition : names_same_failures(old, *finding));
                });
                if (heir != open_.end()) {
                    (*heir)->id = *taken_.insert(old.id).first;
                    (*heir)->first_seen = old.first_seen;
                    open_.erase(heir);
                }
            }
        }
    }

    // Half or more of the failures that either names are named by both.
    bool names_same_failures(const RememberedFinding& old, const Finding& finding) {
        const auto [entry, is_new] = named_by_.try_emplace(old.condition);
        if (is_new) {
            entry->second = failures_meeting(old.condition);
        }
        std::size_t named = 0;
        std::size_t shared = 0;
        for (const auto& [key, blame] : entry->second) {
            named += blame == finding.blame ? 1 : 0;
            shared += std::ranges::binary_search(finding.members, key) ? 1 : 0;
        }
        return shared * 2 >= std::max(named, finding.members.size());
    }

    using Named = std::vector<std::pair<VectorKey, std::optional<Blame>>>;

    Named failures_meeting(const std::string& condition) const {
        try {
            // The file may come from anywhere.
            const Condition checked(condition, Condition::Scope::kVector);
        } catch (const InputError&) {
            return {};
        }
        SQLite::Statement row(database_,
                              fmt::format("SELECT vector_key, blame FROM facts WHERE run = {} AND status NOT "
                                          "IN ('pass', 'invalid', 'not_run') AND ({}\n)",
                                          run_.number, condition));
        Named named;
        while (row.executeStep()) {
            auto& [key, blame] = named.emplace_back();
            read_row(row, key, blame);
        }
        return named;
    }

    // Of the vectors that meet a finding's condition: how many were judged, and how many failed in its way.
    struct Showing {
        double judged = 0;
        double failed = 0;
    };

    std::map<const Finding*, Showing> showings_in(const Run& run) const {
        constexpr std::size_t kFindingsInAQuery = 200;
        std::map<const Finding*, Showing> showings;
        for (auto next = open_.begin(); next != open_.end();) {
            std::vector<std::string> sums;
            for (auto at = next; at != open_.end() && sums.size() < kFindingsInAQuery; ++at) {
                sums.push_back(fmt::format("total({0}), total(({0}) AND {1})", (*at)->condition, fails_like(**at)));
            }
            SQLite::Statement row(database_, fmt::format("SELECT {} FROM facts WHERE run = {} AND status NOT IN "
                                                         "('invalid', 'not_run')",
                                                         fmt::join(sums, ", "), run.number));
            row.executeStep();
            for (int column = 0; column < row.getColumnCount(); column += 2) {
                showings[*next++] = {row.getColumn(column).getDouble(), row.getColumn(column + 1).getDouble()};
            }
        }
        return showings;
    }

    // A finding showed if its vectors failed at least half as often as they do now.
    // A run that judged none of them neither extends its history nor ends it.
    void look_at_results(const Run& run) {
        if (present_.empty()) {
            present_ = showings_in(run_);
        }
        const std::map<const Finding*, Showing> earlier = showings_in(run);
        std::erase_if(open_, [&](Finding* finding) {
            const Showing& then = earlier.at(finding);
            const Showing& now = present_.at(finding);
            const bool showed = then.failed > 0 && then.failed * 2 * now.judged >= then.judged * now.failed;
            if (showed) {
                finding->first_seen = {run.number, run.started_at, run.git_commit};
            }
            return then.judged > 0 && !showed;
        });
    }

    Database& database_;
    const Run& run_;
    // Those whose history may go further back.
    std::list<Finding*> open_;
    std::map<const Finding*, Showing> present_;
    std::set<std::string> taken_;
    std::map<std::string, Named> named_by_;
};

}  // namespace

void trace_findings(Database& database, const Run& run, std::vector<Finding>& findings) {
    FindingTracer tracer(database, run, findings);
    tracer.trace();
    for (Finding& finding : findings) {
        tracer.name(finding);
    }
}

void remember_findings(Database& database, std::int64_t run, const Triage& triage) {
    if (triage.findings.empty() || !is_writable(database)) {
        return;
    }
    WriteTransaction transaction(database);
    database.exec(fmt::format("DELETE FROM findings WHERE run = {}", run));
    SQLite::Statement insert(database, "INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?)");
    for (const Finding& finding : triage.findings) {
        int index = 0;
        const auto bind = [&](const auto&... values) { (bind_value(insert, ++index, values), ...); };
        bind(run, finding.id, finding.condition, finding.status, finding.blame, finding.first_seen.run,
             finding.first_seen.time, finding.first_seen.commit);
        insert.exec();
        insert.reset();
    }
    transaction.commit();
}

}  // namespace sweep
