#include "results/compare/side_by_side.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include <nlohmann/json.hpp>
#include "results/reports/rates_json.h"
#include "results/store/progress.h"
#include "results/store/series.h"

namespace sweep {
namespace {

struct Verdicts {
    std::string op;
    // For each run: whether it failed. Empty without a verdict.
    std::vector<std::optional<bool>> failed;

    bool is_shared() const { return std::ranges::count(failed, std::optional<bool>()) == 0; }
    bool disagree() const { return is_shared() && std::ranges::count(failed, failed[0]) < std::ssize(failed); }
};

void count_verdicts(const Verdicts& verdicts, SharedCounts& counts) {
    for (auto* list : {&counts.failed, &counts.own_judged, &counts.own_failed}) {
        list->resize(verdicts.failed.size());
    }
    const bool shared = verdicts.is_shared();
    counts.shared += shared ? 1 : 0;
    counts.disagreements += verdicts.disagree() ? 1 : 0;
    for (std::size_t side = 0; side < verdicts.failed.size(); ++side) {
        const bool failed = verdicts.failed[side] == true;
        counts.failed[side] += shared && failed ? 1 : 0;
        counts.own_judged[side] += verdicts.failed[side].has_value() ? 1 : 0;
        counts.own_failed[side] += failed ? 1 : 0;
    }
}

// Two runs' findings are one if they have one condition and status, or most members of each are members of the other.
class FindingMatcher {
public:
    explicit FindingMatcher(std::vector<SharedFinding>& all) : all_(all) {}

    void add(Finding finding, std::int64_t run) {
        const std::size_t index = match_for(finding, run);
        by_condition_.emplace(std::pair(finding.condition, finding.status), index);
        runs_of_[index].insert(run);
        for (const VectorKey key : finding.members) {
            by_member_[key].insert(index);
        }
        if (index == all_.size()) {
            all_.push_back({std::move(finding), run});
            return;
        }
        SharedFinding& known = all_[index];
        std::vector<VectorKey> both;
        std::ranges::set_union(known.finding.members, finding.members, std::back_inserter(both));
        if (finding.standing != Standing::kGuess && known.finding.standing == Standing::kGuess) {
            known = {std::move(finding), run};
        }
        known.finding.members = std::move(both);
    }

private:
    std::size_t match_for(const Finding& finding, std::int64_t run) {
        for (auto [same, end] = by_condition_.equal_range({finding.condition, finding.status}); same != end; ++same) {
            if (!runs_of_[same->second].contains(run)) {
                return same->second;
            }
        }
        std::map<std::size_t, std::size_t> common;
        for (const VectorKey key : finding.members) {
            for (const std::size_t index : by_member_[key]) {
                if (++common[index] * 2 > std::max(all_[index].finding.members.size(), finding.members.size()) &&
                    !runs_of_[index].contains(run)) {
                    return index;
                }
            }
        }
        return all_.size();
    }

    std::vector<SharedFinding>& all_;
    // These hold places in `all_`.
    std::multimap<std::pair<std::string, Status>, std::size_t> by_condition_;
    std::map<VectorKey, std::set<std::size_t>> by_member_;
    std::map<std::size_t, std::set<std::int64_t>> runs_of_;
};

Json shared_counts_json(const SharedCounts& counts) {
    Json passed = Json::array();
    Json rates = Json::array();
    for (const std::int64_t failed : counts.failed) {
        passed.push_back(counts.shared - failed);
        rates.push_back(
            counts.shared == 0 ? Json() : Json(1 - static_cast<double>(failed) / static_cast<double>(counts.shared)));
    }
    return {{"shared", counts.shared},
            {"passed", passed},
            {"failed", counts.failed},
            {"pass_rate", rates},
            {"disagreements", counts.disagreements},
            {"own_judged", counts.own_judged},
            {"own_failed", counts.own_failed}};
}

}  // namespace

SideBySide set_side_by_side(Database& database, const std::vector<Run>& runs) {
    SideBySide sides{runs};
    count_verdicts({"", std::vector<std::optional<bool>>(runs.size())}, sides.total);
    std::unordered_map<VectorKey, Verdicts> vectors;
    FindingMatcher matcher(sides.findings);
    SQLite::Statement query(
        database,
        "SELECT vector_key, op, status != 'pass' FROM facts WHERE run = ? AND status NOT IN ('invalid', 'not_run')");
    for (std::size_t side = runs.size(); side-- > 0; query.reset()) {
        query.bind(1, runs[side].number);
        while (query.executeStep()) {
            Verdicts& verdicts = vectors[query.getColumn(0).getInt64()];
            verdicts.op = query.getColumn(1).getString();
            verdicts.failed.resize(runs.size());
            verdicts.failed[side] = query.getColumn(2).getInt() != 0;
        }
        for (Finding& finding : triage(database, runs[side].number).findings) {
            matcher.add(std::move(finding), runs[side].number);
        }
    }
    std::set<VectorKey> explained;
    for (SharedFinding& shared : sides.findings) {
        for (const VectorKey key : shared.finding.members) {
            count_verdicts(vectors.at(key), shared.counts);
            explained.insert(key);
        }
    }
    for (const auto& [key, verdicts] : vectors) {
        count_verdicts(verdicts, sides.total);
        count_verdicts(verdicts, sides.ops[verdicts.op]);
        sides.unexplained += verdicts.disagree() && !explained.contains(key) ? 1 : 0;
    }
    std::ranges::stable_sort(sides.findings, std::greater{}, [](const SharedFinding& one) {
        return std::pair(one.counts.disagreements, one.finding.members.size());
    });
    return sides;
}

Json side_by_side_json(const SideBySide& sides) {
    Json json = shared_counts_json(sides.total);
    json.update({{"runs", Json::array()},
                 {"ops", Json::array()},
                 {"findings", Json::array()},
                 {"unexplained", sides.unexplained}});
    std::ranges::transform(sides.runs, std::back_inserter(json["runs"]), run_json);
    for (const auto& [name, counts] : sides.ops) {
        json["ops"].emplace_back(shared_counts_json(counts))["op"] = name;
    }
    for (const auto& [finding, run, counts] : sides.findings) {
        json["findings"]
            .emplace_back(shared_counts_json(counts))
            .update({{"id", finding.id},
                     {"run", run},
                     {"outcome", describe_outcome(finding)},
                     {"condition", finding.condition},
                     {"words", finding.words},
                     {"title", finding.title},
                     {"confirmed", finding.standing == Standing::kConfirmed},
                     {"tentative", finding.standing == Standing::kGuess},
                     {"ops", finding.ops},
                     {"example", finding.example}});
    }
    return json;
}

std::vector<Run> other_targets_of(Database& database, const Run& run) {
    constexpr std::size_t kMostTargets = 6;
    constexpr int kMostLookedAt = 60;
    const std::unordered_set<VectorKey> own = judged_in(database, run.number);
    std::vector<Run> chosen{run};
    std::vector<Run> runs = all_runs(database);
    std::ranges::reverse(runs);
    for (int looked_at = 0; const Run& other : runs) {
        const auto is_alike = [&](const Run& one) { return same_series(one, other) && one.runtime == other.runtime; };
        if (chosen.size() < kMostTargets && std::ranges::none_of(chosen, is_alike) && looked_at++ < kMostLookedAt &&
            10 * std::ranges::count_if(judged_in(database, other.number), [&](VectorKey key) {
                return own.contains(key);
            }) > std::ssize(own)) {
            chosen.push_back(other);
        }
    }
    std::ranges::sort(chosen, {}, &Run::number);
    return chosen;
}

}  // namespace sweep
