#include "results/triage/causes.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "results/triage/cover.h"

namespace sweep::mining {
namespace {

// Failures are first sorted by this, and no finer, since one cause can have several messages and patterns.
Signature outcome_of(const Signature& signature) {
    return {signature.expected, signature.status, signature.stage};
}

bool is_vague(const Signature& look) {
    return look.pattern.empty() && look.message.empty();
}

// How far a vector got. A transfer that fails its control is blamed whatever the op did, so it comes before the op.
std::pair<bool, int> reach_of(const Signature& signature) {
    const Stage stage = signature.stage.value_or(Stage::kOp);
    const bool ended = signature.status == Status::kFail;
    return {ended, ended ? static_cast<int>(stage == Stage::kOp) : static_cast<int>(stage)};
}

// Negative if a vector that fails as `left` never gets far enough to fail as `right`; 0 if either may hide the other.
int compare_reach(const Signature& left, const Signature& right) {
    const auto [left_reach, right_reach] = std::pair(reach_of(left), reach_of(right));
    if (left_reach == right_reach || (left_reach.first == right_reach.first && (!left.stage || !right.stage))) {
        return 0;
    }
    return left_reach < right_reach ? -1 : 1;
}

class CauseFinder {
public:
    CauseFinder(const FactTable& table, const std::map<Row, Failure>& failures, const Examples& examples)
        : table_(table),
          failures_(failures),
          passed_(examples.passing),
          failed_(examples.failing),
          unexplained_(examples.failing) {}

    std::vector<Cause> find() {
        const Groups outcomes = group(unexplained_, outcome_of);
        auto in_order = largest(outcomes);
        std::ranges::stable_sort(in_order, {}, [](const auto& entry) { return reach_of(entry.first); });
        for (const auto& [outcome, rows] : in_order) {
            explain_outcome(outcome, rows, outcomes);
        }
        // A cause too small to stand out from the noise of its status can still stand out by its message.
        for (const auto& [look, rows] : largest(group(unexplained_, look_of))) {
            if (rows != rows_of_both(unexplained_, outcomes.at(outcome_of(look)))) {
                adopt(explain(rows, passed_, hidden_from(std::nullopt)));
            }
        }
        // And one cause can end in several statuses.
        if (group(unexplained_, outcome_of).size() > 1) {
            for (const auto& [excuse, rows] : largest(
                     group(unexplained_, [](const Signature& signature) { return Signature{signature.expected}; }))) {
                adopt(explain(rows, passed_, hidden_from(std::nullopt)));
            }
        }
        guess_the_rest(outcomes);
        join_alike();
        join_outcomes();
        for (Cause& cause : causes_) {
            cause.strays = unexplained_;
        }
        return std::move(causes_);
    }

private:
    using Groups = std::map<Signature, Rows>;

    Groups group(const Rows& rows, Signature (*key_of)(const Signature&)) const {
        Groups groups;
        for (const Row row : rows) {
            groups[key_of(failures_.at(row).signature)].push_back(row);
        }
        return groups;
    }

    // Messages can be as many as the failures, and each group takes a search.
    static std::vector<std::pair<Signature, Rows>> largest(const Groups& groups, std::size_t most = 24) {
        std::vector<std::pair<Signature, Rows>> list(groups.begin(), groups.end());
        std::ranges::stable_sort(list, std::greater{}, [](const auto& entry) { return entry.second.size(); });
        list.resize(std::min(list.size(), most));
        return list;
    }

    Signature usual_look(const Cause& cause) const { return largest(group(cause.members, look_of), 1).at(0).first; }

    // The rows where a cause already found strikes before `outcome` could; without one, where any strikes.
    Rows hidden_from(const std::optional<Signature>& outcome, int latest_order = -1) const {
        Rows hidden;
        for (const Cause& cause : causes_) {
            if (!outcome || compare_reach(failures_.at(cause.members[0]).signature, *outcome) <= latest_order) {
                hidden = rows_of_either(hidden, rows_meeting(table_, cause, failed_));
            }
        }
        return hidden;
    }

    // Hidden rows are no evidence: with no pass among them, any stray failure there would look like a perfect rule.
    std::vector<Cause> explain(const Rows& failing, const Rows& passing, const Rows& hidden) const {
        std::vector<Cause> causes;
        Rows rest = failing;
        const Examples examples{rows_without(failing, hidden), passing};
        for (const Rule& found : cover(table_, examples)) {
            const Rule rule = pruned(table_, found, {rows_of_both(rest, examples.failing), passing});
            Rows members = rows_meeting(table_, rule, rest);
            rest = rows_without(rest, members);
            if (!members.empty()) {
                causes.push_back({{rule}, std::move(members), passing});
            }
        }
        return causes;
    }

    void adopt(std::vector<Cause> causes) {
        for (Cause& cause : causes) {
            unexplained_ = rows_without(unexplained_, cause.members);
            causes_.push_back(std::move(cause));
        }
    }

    // Rows that another failure may have hidden count on neither side, and rows that got further count as passing.
    Rows passing_for(const Signature& outcome, const Groups& outcomes) const {
        Rows passing = passed_;
        for (const auto& [other, other_rows] : outcomes) {
            if (compare_reach(outcome, other) < 0) {
                passing = rows_of_either(passing, other_rows);
            }
        }
        return rows_without(passing, hidden_from(outcome, 0));
    }

    // A short run cannot rule out chance by counting. But failures that look alike at one stage are seldom chance.
    void guess_the_rest(const Groups& outcomes) {
        for (const auto& [look, rows] : largest(group(unexplained_, look_of))) {
            const Failure& first = failures_.at(rows[0]);
            if (!look.stage || (!first.damage && first.message.empty())) {
                continue;
            }
            const Rows passing = passing_for(outcome_of(look), outcomes);
            // A runtime that throws one message twice has named the cause itself.
            if (const std::optional<Rule> rule = guess_rule(table_, {rows, passing}, look.status == Status::kError)) {
                adopt({{{*rule}, rows, passing, Cause::Source::kGuess}});
            }
        }
    }

    void explain_outcome(const Signature& outcome, const Rows& rows, const Groups& outcomes) {
        const Rows passing = passing_for(outcome, outcomes);
        Rows level;
        for (const auto& [other, other_rows] : outcomes) {
            if (other != outcome && compare_reach(outcome, other) == 0) {
                level = rows_of_either(level, other_rows);
            }
        }
        const Rows hidden = hidden_from(outcome);
        std::vector<Cause> causes = explain(rows, passing, hidden);
        // A rule that holds mostly for other failures was fitted without the rows that mark its edge.
        if (std::ranges::any_of(causes, [&](const Cause& cause) {
                return rows_meeting(table_, cause, level).size() > cause.members.size();
            })) {
            causes = explain(rows, rows_of_either(passing, level), hidden);
        }
        for (Cause& cause : causes) {
            adopt(split(std::move(cause), rows));
        }
    }

    bool names_only_ops(const Rule& rule, const Rule& parent) const {
        return std::ranges::all_of(rule.terms, [&](const Term& term) {
            const std::string_view name = table_.features()[term.feature].fact->name;
            return name == "op" || name == "composite" || name == "dtype" || name.ends_with("scalar") ||
                   std::ranges::find(parent.terms, term.feature, &Term::feature) != parent.terms.end();
        });
    }

    std::optional<Rule> find_pruned(const Examples& examples, Purity purity) const {
        const std::optional<Rule> rule = find_rule(table_, examples, purity);
        return rule ? std::optional(pruned(table_, *rule, examples)) : std::nullopt;
    }

    // Members that look different from the rest, and have a condition of their own, are another cause inside this one.
    std::vector<Cause> split(Cause parent, const Rows& outcome_rows) const {
        constexpr std::size_t kMostLooks = 6;
        auto looks = largest(group(parent.members, look_of), kMostLooks);
        const Groups everywhere = group(outcome_rows, look_of);
        // A telling pattern does not show on every vector, such as one too small for it.
        if (!is_vague(looks[0].first)) {
            const std::size_t most = looks[0].second.size();
            std::erase_if(looks, [&](const auto& entry) {
                return entry.second.size() < 3 || (is_vague(entry.first) && entry.second.size() * 3 <= most);
            });
        }
        if (looks.size() < 2) {
            return {std::move(parent)};
        }
        std::vector<Cause> causes;
        for (auto entry = looks.rbegin(); entry != looks.rend(); ++entry) {
            const auto& [look, rows] = *entry;
            const Rows others = rows_without(parent.members, rows);
            if (others.size() * 10 < rows.size() || !find_rule(table_, {rows, others}, Purity::kStrict)) {
                continue;
            }
            const Rows passing = rows_of_either(parent.passing, others);
            const auto rule = find_pruned({everywhere.at(look), passing}, Purity::kStrict);
            const Rows members = rule ? rows_meeting(table_, *rule, rows) : Rows{};
            // The same wrong arithmetic leaves different marks on different ops, and two causes seldom share a trigger.
            const bool may_be_one = is_vague(look) || (look.message.empty() && !names_only_ops(parent.rules[0], {}));
            if (!rule || members.size() * 10 < rows.size() * 9 ||
                (may_be_one && names_only_ops(*rule, parent.rules[0]))) {
                continue;
            }
            causes.push_back({{*rule}, members, passing});
            parent.members = rows_without(parent.members, members);
        }
        if (!causes.empty()) {
            const Examples rest{parent.members, parent.passing};
            const auto narrower = find_pruned(rest, Purity::kTolerant);
            if (narrower && rows_meeting(table_, *narrower, parent.members).size() * 10 >= parent.members.size() * 9) {
                parent.rules = {*narrower};
                parent.members = rows_meeting(table_, *narrower, parent.members);
            }
        }
        causes.push_back(std::move(parent));
        return causes;
    }

    // A telling pattern at one stage is one cause, even where it takes two rules to say when it strikes. But ops
    // share their tensors, so a rule for a small rest often just names a tensor or two, and is given up.
    void join_alike() {
        constexpr std::size_t kLeastShareToJoin = 30;
        std::map<Signature, std::size_t> first_with;
        std::vector<Cause> joined;
        for (Cause& cause : causes_) {
            const Signature look = usual_look(cause);
            const auto [first, is_new] = first_with.emplace(look, joined.size());
            if (is_new || look.pattern.empty() || cause.source == Cause::Source::kGuess) {
                joined.push_back(std::move(cause));
            } else if (cause.members.size() * kLeastShareToJoin >= joined[first->second].members.size()) {
                absorb(joined[first->second], cause.members);
                joined[first->second].rules.push_back(cause.rules[0]);
            } else {
                unexplained_ = rows_of_either(unexplained_, cause.members);
            }
        }
        causes_ = std::move(joined);
        for (Cause& cause : causes_) {
            if (const auto rule = cause.rules.size() > 1
                                      ? one_rule_for(table_, cause.rules, {cause.members, cause.passing})
                                      : std::nullopt) {
                const Rows members = rows_meeting(table_, *rule, cause.members);
                unexplained_ = rows_of_either(unexplained_, rows_without(cause.members, members));
                cause = {{*rule}, members, cause.passing};
            }
        }
    }

    // One cause can give wrong values on some vectors, and a crash, an internal error or a hang on others.
    void join_outcomes() {
        std::ranges::stable_sort(causes_, std::greater{}, [](const Cause& cause) { return cause.members.size(); });
        for (Cause& cause : causes_) {
            if (!cause.members.empty()) {
                widen(cause);
                take_other_outcomes(cause);
            }
        }
        std::erase_if(causes_, [](const Cause& cause) { return cause.members.empty(); });
    }

    // Drops the terms that shut out no pass, and only tell one way of failing from another.
    void widen(Cause& cause) const {
        constexpr std::size_t kMembersForEachPass = 50;
        Rule& rule = cause.rules[0];
        const Status status = usual_look(cause).status;
        for (std::size_t term = rule.terms.size(); cause.rules.size() == 1 && rule.terms.size() > 1 && term-- > 0;) {
            const Examples before = examples_meeting(table_, rule, {failed_, passed_});
            const Examples after = examples_meeting(table_, rule.without(term), {failed_, passed_});
            const auto ends_otherwise = [&](Row row) { return failures_.at(row).signature.status != status; };
            if ((after.passing.size() - before.passing.size()) * kMembersForEachPass < cause.members.size() &&
                std::ranges::any_of(rows_without(after.failing, before.failing), ends_otherwise)) {
                rule = rule.without(term);
                cause.passing = passed_;
            }
        }
    }

    void take_other_outcomes(Cause& cause) {
        const Signature look = usual_look(cause);
        const Rows inside = rows_meeting(table_, cause, failed_);
        // Any failure lies inside a condition that most vectors meet.
        const bool is_narrow = inside.size() * 2 < failed_.size() + passed_.size();
        const auto is_loss = [](const Signature& other) {
            return other.status == Status::kCrash || other.status == Status::kTimeout;
        };
        for (const auto& [outcome, rows] : group(rows_of_both(unexplained_, inside), outcome_of)) {
            if (outcome.expected == look.expected && (is_narrow || (is_loss(outcome) && outcome.stage == look.stage))) {
                absorb(cause, rows);
            }
        }
        for (Cause& other : causes_) {
            const Rows shared = rows_of_both(other.members, inside);
            if (&other == &cause || shared.empty() || shared.size() * 20 < other.members.size() * 19) {
                continue;
            }
            const Signature other_look = usual_look(other);
            const bool is_related = share_a_fact(table_, cause, other) ||
                                    (is_narrow && other.source == Cause::Source::kGuess) ||
                                    (is_loss(other_look) && (is_narrow || other_look.stage == look.stage));
            if (other_look.expected == look.expected && other_look.status != look.status && is_related) {
                unexplained_ = rows_of_either(unexplained_, std::exchange(other.members, {}));
                absorb(cause, shared);
                cause.passing = passed_;
                cause.source = other.source == Cause::Source::kSearch ? other.source : cause.source;
            }
        }
    }

    void absorb(Cause& cause, const Rows& rows) {
        cause.members = rows_of_either(cause.members, rows);
        unexplained_ = rows_without(unexplained_, rows);
    }

    const FactTable& table_;
    const std::map<Row, Failure>& failures_;
    Rows passed_;
    Rows failed_;
    Rows unexplained_;
    std::vector<Cause> causes_;
};

}  // namespace

Rows all_rows(const FactTable& table) {
    Rows rows(table.row_count());
    std::iota(rows.begin(), rows.end(), 0);
    return rows;
}

Rows rows_meeting(const FactTable& table, const Cause& cause, const Rows& rows) {
    Rows meeting;
    for (const Rule& rule : cause.rules) {
        meeting = rows_of_either(meeting, rows_meeting(table, rule, rows));
    }
    return meeting;
}

std::vector<Cause> find_causes(const FactTable& table, const std::map<Row, Failure>& failures,
                               const Examples& examples) {
    return CauseFinder(table, failures, examples).find();
}

bool share_a_fact(const FactTable& table, const Cause& one, const Cause& other) {
    for (const Rule& rule : one.rules) {
        for (const Term& term : rule.terms) {
            const std::string_view fact = table.features()[term.feature].fact->name;
            if (std::ranges::any_of(other.rules, [&](const Rule& second) { return speaks_of(table, second, fact); })) {
                return true;
            }
        }
    }
    return false;
}

}  // namespace sweep::mining
