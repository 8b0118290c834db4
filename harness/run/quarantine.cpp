#include "harness/run/quarantine.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "results/reports/wording.h"
#include "results/triage/search.h"

namespace sweep {
namespace {

constexpr std::size_t kFewestLosses = 4;
// Only the latest are kept, which bounds the time that a search takes.
constexpr std::size_t kMostLosses = 48;
constexpr std::size_t kMostKinds = 32;
constexpr std::size_t kMostSurvivors = 1024;

// A run takes like vectors together, so the losses so far say nothing of other values of these.
constexpr auto kScopeFacts =
    std::to_array<std::string_view>({"op", "dtype", "layout", "stimulus", "memory", "orientation", "padded", "uneven",
                                     "output_uneven", "output_differs", "binary"});

bool cost_a_worker(const Result& result) {
    return result.status == Status::kCrash || result.status == Status::kTimeout ||
           result.not_run_cause == NotRunCause::kHarness;
}

template <typename Queue>
void keep_latest(Queue& queue, std::size_t most) {
    if (queue.size() > most) {
        queue.pop_front();
    }
}

}  // namespace

void Quarantine::observe(const Vector& vector, const Result& result) {
    if (cost_a_worker(result)) {
        if (const Symptom kind = symptom_of(result); losses_.size() < kMostKinds || losses_.contains(kind)) {
            Losses& losses = losses_[kind];
            losses.samples.push_back({vector, facts_of(vector)});
            keep_latest(losses.samples, kMostLosses);
            losses.latest = result;
            regroup(kind);
        }
    } else if (result.status == Status::kPass || result.status == Status::kFail) {
        survivors_.push_back({vector});
        keep_latest(survivors_, kMostSurvivors);
        std::set<Symptom> refuted;
        for (const auto& [kind, group] : groups_) {
            if (group.condition.holds(vector)) {
                refuted.insert(kind);
            }
        }
        for (const Symptom& kind : refuted) {
            regroup(kind);
        }
    }
}

void Quarantine::regroup(const Symptom& kind) {
    const std::deque<Sample>& lost = losses_.at(kind).samples;
    if (lost.size() < kFewestLosses) {
        return;
    }
    ++version_;
    groups_.erase(kind);
    mining::FactTable table;
    mining::Examples examples;
    for (const Sample& sample : lost) {
        examples.failing.push_back(table.add(sample.facts));
    }
    for (Sample& sample : survivors_) {
        if (sample.facts.empty()) {
            sample.facts = facts_of(sample.vector);
        }
        examples.passing.push_back(table.add(sample.facts));
    }
    while (examples.failing.size() >= kFewestLosses) {
        // With no condition, what the losses share is all that is known of them.
        const mining::Conjunction cause = fit_condition(table, examples, true).value_or(mining::Fit{}).conjunction;
        const mining::Rows rows = rows_meeting(table, cause, examples.failing);
        std::vector<const Sample*> members;
        std::ranges::transform(rows, std::back_inserter(members), [&](mining::Row member) { return &lost[member]; });
        if (members.size() >= kFewestLosses) {
            add_group(kind, members, to_sql(table, cause));
        }
        examples.failing = mining::rows_without(examples.failing, rows);
    }
}

void Quarantine::add_group(const Symptom& kind, const std::vector<const Sample*>& members, const std::string& cause) {
    std::string sql = "(" + cause + ")";
    for (const std::string_view name : kScopeFacts) {
        const std::size_t index = mining::fact_index(name);
        const FactValue& value = members.front()->facts[index];
        if (std::ranges::all_of(members, [&](const Sample* member) { return member->facts[index] == value; })) {
            sql += fmt::format(" AND {} IS {}", name, sql_literal(value));
        }
    }
    Condition condition(sql, Condition::Scope::kVector);
    const std::size_t survived =
        std::ranges::count_if(survivors_, [&](const Sample& one) { return condition.holds(one.vector); });
    if (survived * kFewestLosses <= members.size()) {
        const Result& latest = losses_.at(kind).latest;
        // Vectors that are held for a failure of the harness have that as their cause, so that --resume runs them.
        const Result held{.message = fmt::format("held back, being like {} vectors on which {}", members.size(),
                                                 printable(latest.message)),
                          .not_run_cause = latest.not_run_cause.value_or(NotRunCause::kHeldBack)};
        groups_.emplace(kind, Group{std::move(condition), held});
    }
}

std::optional<Result> Quarantine::holds(const Vector& vector) const {
    for (const auto& [kind, group] : groups_) {
        if (group.condition.holds(vector)) {
            return group.held;
        }
    }
    return std::nullopt;
}

}  // namespace sweep
