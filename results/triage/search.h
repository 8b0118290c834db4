// Finding the one rule that best separates failing rows from passing ones.
//
// A rule is worth what it saves in describing which rows fail, in nats, less what it takes to state. That one figure
// prefers the simple rule, and is also the test of significance: the terms' costs charge for every rule that might
// have been tried, so random failures reach a worth of w with a chance of the order of e^-w.
#pragma once

#include <optional>

#include "results/triage/terms.h"

namespace sweep::mining {

// Whether a rule may hold for a fair number of passing rows.
enum class Purity : std::uint8_t { kTolerant, kStrict };

// The nats that it takes to say which of these rows fail, given their rate.
double entropy_of(const RowCounts& counts);

double worth_of(const FactTable& table, const Rule& rule, const Examples& examples, Purity purity);

// The rule with no terms, if nearly every row fails. Empty if nothing is significant.
std::optional<Rule> find_rule(const FactTable& table, const Examples& examples, Purity purity);

// For too few rows to make anything significant: the cheapest rule of one or two terms that holds for every failing
// row and hardly any passing one, if it is a cheap one.
// Where the failures are known to have one cause, a few dozen rows may have a dearer rule that half of its rows fail.
std::optional<Rule> guess_rule(const FactTable& table, const Examples& examples, bool one_cause);

// `rule` without the terms that shut out only a few passes and say nothing of the cause. One that leaves the rule
// inexact stands in for a fact that we lack, and one about a size marks the tensors too small to show the fault.
Rule pruned(const FactTable& table, Rule rule, const Examples& examples);

// Some terms of one of `rules`, if they do nearly as well as all the rules together.
std::optional<Rule> one_rule_for(const FactTable& table, const std::vector<Rule>& rules, const Examples& examples);

// Rules that differ from `rule` in one term and are worth nearly as much, best first.
std::vector<Rule> rivals_of(const FactTable& table, const Rule& rule, const Examples& examples);

}  // namespace sweep::mining
