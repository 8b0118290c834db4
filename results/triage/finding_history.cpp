#include "results/triage/finding_history.h"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <map>
#include <set>

#include "results/conditions/condition.h"
#include "results/store/binding.h"
#include "results/store/series.h"
#include "results/triage/stored_findings.h"
#include "shard_spec/error.h"

namespace sweep {
namespace {

// A finding of several outcomes may be led by any of them.
bool may_end_in(const Finding& finding, Status status) {
    return finding.status == status || !finding.other_outcomes.empty();
}

// SQL for a failure that could be one of the finding's. What is red now and was excused before is news.
std::string fails_like(const Finding& finding) {
    return fmt::format(
        "{} AND {} AND {}", finding.expected.empty() ? "expected IS NULL" : "1",
        finding.other_outcomes.empty() ? fmt::format("status = '{}'", name_of(finding.status)) : "status != 'pass'",
        finding.blame ? fmt::format("coalesce(blame, '{0}') = '{0}'", name_of(*finding.blame)) : "1");
}

// The hash of what it says, so that another database names the same finding alike. An op's measured fault keeps its
// name when another dtype joins it.
std::string name_text(const Finding& finding) {
    const bool is_ops_own = finding.standing == Standing::kMeasured && finding.ops.size() == 1;
    return fmt::format("{} {}", finding.blame ? name_of(*finding.blame) : "",
                       is_ops_own ? finding.ops[0] : finding.condition);
}

std::string id_from(const std::string& text) {
    constexpr std::size_t kDigits = 6;
    return "F-" + id_text(vector_id(text)).substr(0, kDigits);
}

class FindingTracer {
public:
    FindingTracer(Database& database, const Run& run, std::vector<Finding>& findings) : database_(database), run_(run) {
        for (Finding& finding : findings) {
            finding.first_seen = {run.number, run.started_at, run.git_commit};
            open_.push_back(&finding);
            by_name_.emplace(finding.condition, &finding);
            by_name_.emplace(id_from(name_text(finding)), &finding);
            for (const VectorKey key : finding.members) {
                by_member_[key] = &finding;
            }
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

    void name(Finding& finding) {
        for (std::string text = name_text(finding); finding.id.empty(); text += name_of(finding.status)) {
            finding.id = taken_.insert(id_from(text)).second ? id_from(text) : "";
        }
    }

private:
    void bequeath(const Finding& old, Finding& heir) {
        // One that is done with was not seen in a run between the two.
        if (heir.id.empty() && !ended_.contains(&heir) && old.blame == heir.blame && may_end_in(heir, old.status) &&
            taken_.insert(old.id).second) {
            heir.id = old.id;
            if (old.expected.empty() || !heir.expected.empty()) {
                heir.first_seen = old.first_seen;
            }
        }
    }

    void inherit_from(const Run& run) {
        // Each takes a query.
        constexpr int kMostCompared = 64;
        const std::vector<Finding> earlier = read_findings(database_, run.number);
        // Equal names first: they need no query, and must not lose their id to a near one.
        for (const Finding& old : earlier) {
            for (const std::string& name : {old.condition, old.id}) {
                for (auto [heir, end] = by_name_.equal_range(name); heir != end; ++heir) {
                    bequeath(old, *heir->second);
                }
            }
        }
        for (int compared = 0; const Finding& old : earlier) {
            if (!taken_.contains(old.id) && compared++ < kMostCompared) {
                if (Finding* heir = with_same_failures(old)) {
                    bequeath(old, *heir);
                }
            }
        }
        std::erase_if(open_, [](const Finding* finding) { return !finding->id.empty(); });
    }

    // Half or more of the failures that either names are named by both.
    Finding* with_same_failures(const Finding& old) {
        const auto [entry, is_new] = named_by_.try_emplace(old.condition);
        if (is_new) {
            entry->second = failures_meeting(old.condition);
        }
        const std::size_t named = std::ranges::count(entry->second, old.blame, &Named::value_type::second);
        std::map<const Finding*, std::size_t> shared;
        for (const auto& [key, blame] : entry->second) {
            if (const auto found = by_member_.find(key);
                found != by_member_.end() &&
                ++shared[found->second] * 2 >= std::max(named, found->second->members.size())) {
                return found->second;
            }
        }
        return nullptr;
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

    // An op's own fault is looked for among that op's vectors alone, or the time would grow with findings times
    // vectors.
    std::map<const Finding*, Showing> showings_in(const Run& run) const {
        constexpr std::size_t kFindingsInAQuery = 200;
        const std::string judged =
            fmt::format("facts WHERE run = {} AND status NOT IN ('invalid', 'not_run')", run.number);
        std::map<std::string, std::vector<const Finding*>> by_op;
        for (const Finding* finding : open_) {
            by_op[finding->blame == Blame::kOp && finding->ops.size() == 1 ? finding->ops[0] : ""].push_back(finding);
        }
        std::map<std::string, std::string> keys;
        SQLite::Statement of_op(database_,
                                fmt::format("SELECT op, group_concat(vector_key) FROM {} GROUP BY op", judged));
        while (!by_op.rbegin()->first.empty() && of_op.executeStep()) {
            keys[of_op.getColumn(0).getString()] = of_op.getColumn(1).getString();
        }
        std::map<const Finding*, Showing> showings;
        for (const auto& [op, findings] : by_op) {
            for (auto next = findings.begin(); next != findings.end();) {
                std::vector<std::string> sums;
                for (auto at = next; at != findings.end() && sums.size() < kFindingsInAQuery; ++at) {
                    sums.push_back(fmt::format("total({0}), total(({0}) AND {1})", (*at)->condition, fails_like(**at)));
                }
                SQLite::Statement row(database_,
                                      fmt::format("SELECT {} FROM {}{}", fmt::join(sums, ", "), judged,
                                                  op.empty() ? "" : " AND vector_key IN (" + keys[op] + ")"));
                row.executeStep();
                for (int column = 0; column < row.getColumnCount(); column += 2) {
                    showings[*next++] = {row.getColumn(column).getDouble(), row.getColumn(column + 1).getDouble()};
                }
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
            return then.judged > 0 && !showed && ended_.insert(finding).second;
        });
    }

    Database& database_;
    const Run& run_;
    // Those whose history may go further back.
    std::list<Finding*> open_;
    std::set<const Finding*> ended_;
    // By condition, and by the id that each would get.
    std::multimap<std::string, Finding*> by_name_;
    std::map<VectorKey, Finding*> by_member_;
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

}  // namespace sweep
