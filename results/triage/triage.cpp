#include "results/triage/triage.h"

#include <fmt/format.h>

#include <algorithm>

#include <utility>
#include "kernels/ops/catalogue.h"
#include "results/triage/blamed_causes.h"
#include "results/triage/causes.h"
#include "results/triage/confirmation.h"
#include "results/triage/cover.h"
#include "results/triage/finding_history.h"
#include "results/triage/summary.h"

namespace sweep::mining {
namespace {

template <typename Group>
void rank(std::vector<Group>& groups) {
    std::ranges::stable_sort(groups, {}, [](const FailureGroup& group) {
        return std::pair(!group.expected.empty(), -std::ssize(group.members));
    });
}

std::vector<FailureGroup> group_by_look(const std::vector<const Failure*>& failures) {
    std::map<Signature, std::vector<const Failure*>> looks;
    for (const Failure* failure : failures) {
        if (failure->key != 0) {
            looks[failure->signature].push_back(failure);
        }
    }
    std::vector<FailureGroup> groups;
    groups.reserve(looks.size());
    for (const auto& [signature, members] : looks) {
        groups.push_back(summarise(members));
    }
    rank(groups);
    return groups;
}

std::vector<std::string> arguments_of(const FactTable& table, const Cause& cause, const std::vector<std::string>& ops) {
    const auto mentions = [&](std::string_view fact) {
        return std::ranges::any_of(cause.rules, [&](const Rule& rule) { return speaks_of(table, rule, fact); });
    };
    std::vector<std::string> arguments;
    for (const UnaryOp& op : catalogue()) {
        std::vector<std::string_view> names;
        for (std::size_t slot = 0; slot < op.scalars.size(); ++slot) {
            if (mentions("default_params") || mentions(slot == 0 ? "scalar" : "second_scalar")) {
                names.push_back(op.scalars[slot].name);
            }
        }
        if (!names.empty() && std::ranges::binary_search(ops, op.name)) {
            arguments.push_back(fmt::format("{}({})", op.name, fmt::join(names, ", ")));
        }
    }
    return arguments;
}

void state_condition(const FactTable& table, const Cause& cause, Finding& finding) {
    finding.words = to_words(table, cause.rules);
    finding.condition = to_sql(table, cause.rules);
    finding.arguments = arguments_of(table, cause, finding.ops);
    if (cause.rules.size() == 1 && cause.source != Cause::Source::kBlame) {
        for (const Rule& rival : rivals_of(table, cause.rules[0], {cause.members, cause.passing})) {
            finding.rivals.push_back(to_sql(table, rival));
        }
    }
}

// An experiment's confirmed condition, the rows that meet it, and the failures that it accounts for.
struct Tested {
    const Experiment* experiment;
    Rows matched;
    Rows members;
};

class Sorter {
public:
    explicit Sorter(const Observations& observations)
        : observations_(observations),
          failures_(observations.failures()),
          table_(observations.table()),
          rows_(all_rows(table_)) {
        for (const auto& [row, failure] : failures_) {
            failed_.push_back(row);
            (twin_fails_too(failure.blame) ? by_twin_ : by_placement_).push_back(row);
        }
    }

    Triage sort(const std::vector<Experiment>& experiments) {
        const Rows passed = rows_without(rows_, failed_);
        // An output that equals its twin's was placed rightly, however wrong both are.
        Rows placed_rightly = by_twin_;
        std::erase_if(placed_rightly, [&](Row row) { return failures_.at(row).signature.status != Status::kFail; });
        const Rows not_misplaced = rows_of_either(passed, placed_rightly);
        std::vector<Tested> tested;
        for (const Experiment& experiment : experiments) {
            const bool by_twin = twin_fails_too(experiment.probes[0].result.blame);
            claim(experiment, by_twin ? by_twin_ : by_placement_, by_twin ? passed : not_misplaced, tested);
        }
        causes_ = find_causes(table_, failures_, {by_placement_, not_misplaced});
        std::ranges::move(find_blamed_causes(table_, failures_, {by_twin_, passed}), std::back_inserter(causes_));
        unexplained_ = rows_of_either(by_placement_, by_twin_);
        for (const Cause& cause : causes_) {
            unexplained_ = rows_without(unexplained_, cause.members);
        }
        std::erase_if(tested, [&](const Tested& narrow) { return give_to_wider_cause(narrow.members); });
        fold_guesses();
        Triage result{.judged = observations_.run_rows() + std::ssize(observations_.unstable()),
                      .failures = std::ssize(failed_)};
        for (const Cause& cause : causes_) {
            if (cause.members[0] < observations_.run_rows()) {
                result.findings.push_back(finding_of(cause));
            }
        }
        for (const auto& [experiment, matched, members] : tested) {
            Finding& finding = result.findings.emplace_back(Finding{summarise(failures_at(members))});
            finding.condition = experiment->condition;
            finding.words = experiment->words;
            conclude(matched, {true, experiment->evidence}, finding);
        }
        rank(result.findings);
        result.unexplained = group_by_look(failures_at(unexplained_));
        std::vector<const Failure*> unstable;
        for (const Failure& failure : observations_.unstable()) {
            unstable.push_back(&failure);
        }
        result.unstable = group_by_look(unstable);
        return result;
    }

private:
    std::vector<const Failure*> failures_at(const Rows& rows) const {
        std::vector<const Failure*> list;
        std::ranges::transform(rows, std::back_inserter(list), [&](Row row) { return &failures_.at(row); });
        return list;
    }

    // Takes the failures that the experiment's condition accounts for, unless the rest of the run refutes it.
    void claim(const Experiment& experiment, Rows& failing, const Rows& passing, std::vector<Tested>& tested) const {
        if (experiment.condition.empty()) {
            return;
        }
        Rows matched = observations_.rows_where(experiment.condition);
        Rows members = rows_of_both(matched, failing);
        std::erase_if(members, [&](Row row) { return !failures_.at(row).signature.expected.empty(); });
        if (rows_of_both(matched, passing).size() * kRowsForEachMiss > rows_of_both(matched, failed_).size()) {
            return;
        }
        failing = rows_without(failing, members);
        if (!members.empty() && members[0] < observations_.run_rows()) {
            tested.push_back({&experiment, std::move(matched), std::move(members)});
        }
    }

    // An experiment sees one op, and can keep a term that the rest of the run shows to be needless.
    bool give_to_wider_cause(const Rows& members) {
        const Failure& example = failures_.at(members[0]);
        const auto wider = std::ranges::find_if(causes_, [&](const Cause& cause) {
            const Failure& other = failures_.at(cause.members[0]);
            return cause.source == Cause::Source::kSearch && other.blame == example.blame &&
                   other.signature.status == example.signature.status && other.signature.expected.empty() &&
                   rows_meeting(table_, cause, members) == members;
        });
        if (wider != causes_.end()) {
            wider->members = rows_of_either(wider->members, members);
        }
        return wider != causes_.end();
    }

    // Failures that a confirmed condition predicts need no guess of their own, however unlike its others they look.
    void fold_guesses() {
        std::vector<bool> confirmed;
        std::ranges::transform(causes_, std::back_inserter(confirmed), [&](const Cause& cause) {
            return confirm_by_holding_out(table_, observations_, cause, causes_).confirmed;
        });
        const auto kind = [&](const Cause& cause) {
            const Failure& first = failures_.at(cause.members[0]);
            return std::pair(twin_fails_too(first.blame), first.signature.expected);
        };
        for (std::size_t guess = 0; guess < causes_.size(); ++guess) {
            Rows& members = causes_[guess].members;
            for (std::size_t host = 0; !confirmed[guess] && !members.empty() && host < causes_.size(); ++host) {
                if (confirmed[host] && kind(causes_[host]) == kind(causes_[guess]) &&
                    rows_meeting(table_, causes_[host], members) == members) {
                    causes_[host].members = rows_of_either(causes_[host].members, std::exchange(members, {}));
                }
            }
        }
        std::erase_if(causes_, [](const Cause& cause) { return cause.members.empty(); });
    }

    Finding finding_of(const Cause& cause) const {
        Finding finding{summarise(failures_at(cause.members))};
        state_condition(table_, cause, finding);
        conclude(rows_meeting(table_, cause, rows_), confirm_by_holding_out(table_, observations_, cause, causes_),
                 finding);
        return finding;
    }

    void conclude(const Rows& matched, const Confirmation& confirmation, Finding& finding) const {
        finding.matched = std::ssize(matched);
        finding.failed = std::ssize(rows_of_both(matched, failed_));
        finding.elsewhere = std::ssize(rows_) - finding.matched;
        finding.failed_elsewhere = std::ranges::count_if(rows_without(unexplained_, matched), [&](Row row) {
            const Signature& signature = failures_.at(row).signature;
            return signature.status == finding.status && signature.stage == finding.stage;
        });
        finding.confirmed = confirmation.confirmed;
        finding.tentative = !confirmation.confirmed;
        finding.evidence = confirmation.evidence;
    }

    const Observations& observations_;
    const std::map<Row, Failure>& failures_;
    const FactTable table_;
    const Rows rows_;
    Rows failed_;
    Rows by_placement_;
    Rows by_twin_;
    Rows unexplained_;
    std::vector<Cause> causes_;
};

}  // namespace
}  // namespace sweep::mining

namespace sweep {

Triage triage(Database& database, std::int64_t run) {
    const std::vector<Experiment> experiments = experiments_of(database, run);
    mining::Observations observations(database, run);
    std::int64_t probes = 0;
    for (const Experiment& experiment : experiments) {
        for (const Probe& probe : experiment.probes) {
            if (probe.role != ProbeRole::kRun) {
                observations.add(probe);
                ++probes;
            }
        }
    }
    Triage sorted = mining::Sorter(observations).sort(experiments);
    sorted.probes = probes;
    sorted.failures =
        std::ranges::count_if(observations.failures(), [](const auto& entry) { return entry.second.key != 0; });
    trace_findings(database, find_run(database, run), sorted.findings);
    return sorted;
}

}  // namespace sweep
