#include "harness/investigate/hypothesis.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "harness/investigate/variations.h"
#include "results/triage/anchored_search.h"
#include "results/triage/causes.h"
#include "results/triage/confirmation.h"
#include "results/triage/cover.h"

namespace sweep {

using mining::Row;
using mining::Rows;
using mining::Rule;

std::optional<bool> strikes_like(const Result& origin, const Result& result) {
    if (!is_failure(result.status)) {
        return result.status == Status::kPass && !result.weak && !result.unstable ? std::optional(false) : std::nullopt;
    }
    if (mining::twin_fails_too(origin.blame) == mining::twin_fails_too(result.blame)) {
        return true;
    }
    // An output that equals its twin's was placed rightly, however wrong both are.
    return mining::twin_fails_too(result.blame) && result.status == Status::kFail ? std::optional(false) : std::nullopt;
}

Hypothesis::Hypothesis(const std::vector<Probe>& known, const Vector& plainest, const std::vector<Vector>& candidates)
    : origin_(known.at(0).result) {
    mining::FactTable::Builder facts;
    for (const Probe& probe : known) {
        add_case(probe.vector, plainest, facts);
    }
    for (const Vector& vector : candidates) {
        add_case(vector, plainest, facts);
        cases_.back().is_open = true;
    }
    table_ = facts.build();
    seen_.fill(std::vector<int>(table_.code_count()));
    for (Row row = 0; row < known.size(); ++row) {
        const bool is_anchor = row == 0 || vector_id(known[row].vector) == vector_id(plainest);
        label(row, known[row].result, is_anchor || known[row].role != ProbeRole::kRun ? examples_ : reserve_);
        if (is_anchor) {
            anchors_.push_back(row);
        }
    }
    fit();
}

void Hypothesis::add_case(const Vector& vector, const Vector& plainest, mining::FactTable::Builder& facts) {
    cases_.push_back({vector, foreign_traits(vector, plainest)});
    facts.add(facts_of(vector));
}

void Hypothesis::label(Row row, const Result& result, mining::Examples& examples) {
    if (const std::optional<bool> strikes = strikes_like(origin_, result)) {
        Rows& rows = *strikes ? examples.failing : examples.passing;
        rows.insert(std::ranges::upper_bound(rows, row), row);
        cases_[row].look = mining::look_of(mining::signature_of(result));
        for (const mining::Code code : &examples == &examples_ ? table_.codes(row) : std::span<const mining::Code>()) {
            ++seen_.at(*strikes ? 1 : 0)[code];
        }
    }
}

Rows Hypothesis::meeting(const std::vector<Rule>& rules, const Rows& rows) const {
    return mining::rows_meeting(table_, mining::Cause{rules}, rows);
}

void Hypothesis::fit() {
    constexpr std::size_t kMostRules = 4;
    do {
        rivals_ = mining::rules_around(table_, anchors_, examples_);
        rules_ = {rivals_[0]};
        other_causes_.clear();
        std::set<mining::Signature> looks;
        for (const Row row : meeting(rules_, examples_.failing)) {
            looks.insert(cases_[row].look);
        }
        // A failure outside the rule may be the rest of this cause, unless it has something else to fail by.
        Rows rest = mining::rows_without(examples_.failing, meeting(rules_, examples_.failing));
        std::erase_if(rest, [&](Row row) { return cases_[row].foreign_count() > 0; });
        while (!rest.empty() && rules_.size() + other_causes_.size() < kMostRules) {
            const Rule next = mining::rules_around(table_, {rest[0]}, {rest, examples_.passing})[0];
            const bool is_kin =
                looks.contains(cases_[rest[0]].look) && mining::share_a_fact(table_, {{rules_[0]}}, {{next}});
            (is_kin ? rules_ : other_causes_).push_back(next);
            rest = mining::rows_without(rest, meeting({next}, rest));
        }
        leaves_failures_ = rest.size() * mining::kRowsForEachMiss > examples_.failing.size();
    } while (take_counterexamples());
}

// Moves a few results that the condition is wrong about from the reserve to the examples.
bool Hypothesis::take_counterexamples() {
    constexpr std::size_t kAtOnce = 16;
    constexpr std::size_t kMostExamples = 400;
    const auto take = [&](Rows wrong, Rows& from, Rows& to) {
        const std::size_t step = divide_up(std::ssize(wrong), kAtOnce);
        std::erase_if(wrong, [&, place = std::size_t{0}](Row /*row*/) mutable { return place++ % step != 0; });
        from = mining::rows_without(from, wrong);
        to = mining::rows_of_either(to, wrong);
        return !wrong.empty();
    };
    if (count_of(examples_).total() >= kMostExamples) {
        return false;
    }
    Rows missed = mining::rows_without(
        reserve_.failing,
        mining::rows_of_either(meeting(rules_, reserve_.failing), meeting(other_causes_, reserve_.failing)));
    std::erase_if(missed, [&](Row row) { return cases_[row].foreign_count() > 0; });
    return take(meeting(rules_, reserve_.passing), reserve_.passing, examples_.passing) ||
           take(missed, reserve_.failing, examples_.failing);
}

// Where the rivals are most evenly split.
Rows Hypothesis::disputed(const Rows& open) const {
    std::vector<std::size_t> votes(cases_.size());
    for (const Rule& rival : rivals_) {
        for (const Row row : mining::rows_meeting(table_, rival, open)) {
            ++votes[row];
        }
    }
    const auto split = [&](Row row) {
        return cases_[row].foreign_count() > 1 ? 0 : std::min(votes[row], rivals_.size() - votes[row]);
    };
    const std::size_t most = open.empty() ? 0 : split(*std::ranges::max_element(open, {}, split));
    Rows rows = open;
    std::erase_if(rows, [&](Row row) { return most == 0 || split(row) * 2 <= most; });
    return rows;
}

// Inside one of the rules, or outside by one term alone.
Rows Hypothesis::on_side(bool inside, const Rows& open, Random& random) const {
    Rows rows = inside ? meeting(rules_, open)
                       : mining::rows_without(
                             open, mining::rows_of_either(meeting(rules_, open), meeting(other_causes_, open)));
    std::erase_if(rows, [&](Row row) { return predicted_.at(inside ? 1 : 0).contains(cases_[row].vector.shape.dims); });
    const Rule& rule = random.pick(rules_);
    if (rule.terms.empty()) {
        return rows;
    }
    Rows near = mining::rows_meeting(table_, inside ? rule : rule.without(random.below(std::ssize(rule.terms))), rows);
    return near.empty() ? rows : near;
}

// High for values that have seldom been seen with the outcome that the condition expects.
double Hypothesis::interest_of(Row row) const {
    const std::vector<int>& seen = seen_.at(meeting(rules_, {row}).size());
    double interest = 0;
    for (std::size_t feature = 0; const mining::Code code : table_.codes(row)) {
        const auto values = static_cast<double>(table_.features()[feature++].size());
        interest += std::min(1.0, 4 / (values + 1)) / ((1.0 + seen[code]) * (1.0 + seen[code]));
    }
    const Case& one = cases_[row];
    const bool foreign_is_due = turn_ % 5 == 0;
    return interest - 0.15 * std::log2(one.vector.shape.elements() + 1) -
           4.0 * std::abs(one.foreign_count() - (foreign_is_due ? 1 : 0));
}

Rows Hypothesis::open_rows() const {
    Rows open = mining::all_rows(table_);
    std::erase_if(open, [&](Row row) { return !cases_[row].is_open; });
    return open;
}

const Vector* Hypothesis::choose(Random& random) {
    const Rows open = open_rows();
    Rows rows = ++turn_ % 2 == 0 ? disputed(open) : Rows{};
    if (rows.empty()) {
        rows = on_side(predicted_[1].size() <= predicted_[0].size(), open, random);
    }
    return choose_among(std::move(rows), random);
}

const Vector* Hypothesis::choose_untried(Random& random) {
    constexpr int kEnoughTries = 4;
    const Rows open = open_rows();
    std::map<unsigned, int> tries;
    for (const Row row : meeting(rules_, mining::rows_without(mining::all_rows(table_), open))) {
        ++tries[cases_[row].foreign_traits];
    }
    Rows rows = meeting(rules_, open);
    std::erase_if(rows, [&](Row row) {
        return cases_[row].foreign_count() != 1 || tries[cases_[row].foreign_traits] >= kEnoughTries;
    });
    return choose_among(std::move(rows), random);
}

// A hang costs a whole timeout. Where the cause also shows in other ways, those say as much about the condition.
Rows Hypothesis::without_likely_hangs(const Rows& rows) const {
    constexpr std::size_t kEnoughHangs = 3;
    Rows hung = meeting(rules_, examples_.failing);
    std::erase_if(hung, [&](Row row) { return cases_[row].look.status != Status::kTimeout; });
    if (hung.size() < kEnoughHangs) {
        return rows;
    }
    const Rows answered = mining::rows_without(meeting(rules_, examples_.failing), hung);
    const Rule hangs = mining::rules_around(table_, {hung.back()}, {hung, answered})[0];
    Rows rest = mining::rows_without(rows, meeting({hangs}, meeting(rules_, rows)));
    return rest.empty() ? rows : rest;
}

const Vector* Hypothesis::choose_among(Rows rows, Random& random) {
    constexpr std::size_t kMostWeighed = 40;
    if (rows.empty()) {
        return nullptr;
    }
    rows = without_likely_hangs(rows);
    random.shuffle(rows);
    rows.resize(std::min(rows.size(), kMostWeighed));
    chosen_ = *std::ranges::max_element(rows, {}, [&](Row row) { return interest_of(row); });
    chosen_is_inside_ = !meeting(rules_, {chosen_}).empty();
    cases_[chosen_].is_open = false;
    return &cases_[chosen_].vector;
}

bool Hypothesis::is_surprised_by(const Result& result) const {
    return strikes_like(origin_, result) == !chosen_is_inside_;
}

void Hypothesis::learn(const Result& result) {
    label(chosen_, result, examples_);
    const std::optional<bool> strikes = strikes_like(origin_, result);
    if (strikes == chosen_is_inside_) {
        predicted_.at(chosen_is_inside_ ? 1 : 0).insert(cases_[chosen_].vector.shape.dims);
        std::erase_if(rivals_, [&](const Rule& rival) { return meeting({rival}, {chosen_}).empty() == *strikes; });
    } else if (strikes) {
        const std::string before = to_sql(table_, rules_);
        fit();
        misses_ += chosen_is_inside_ ? 1 : 0;
        if (to_sql(table_, rules_) != before) {
            predicted_ = {};
            misses_ = 0;
        }
    }
}

bool Hypothesis::has_predicted(std::size_t count) const {
    const auto inside = [&](const Rows& rows, const Rows& more) {
        return meeting(rules_, rows).size() + meeting(rules_, more).size();
    };
    return std::min(predicted_[0].size(), predicted_[1].size()) >= count && !leaves_failures_ &&
           misses_ * mining::kRowsForEachMiss <= predicted_[1].size() &&
           inside(examples_.passing, reserve_.passing) * mining::kRowsForEachMiss <=
               inside(examples_.failing, reserve_.failing) &&
           mining::flaw_of(table_, rules_).empty();
}

void Hypothesis::conclude(Experiment& experiment) const {
    experiment.condition = to_sql(table_, rules_);
    experiment.words = to_words(table_, rules_);
    experiment.evidence = fmt::format("it predicted {} failures and {} passes of vectors that ran after it was fitted",
                                      predicted_[1].size(), predicted_[0].size());
}

}  // namespace sweep
