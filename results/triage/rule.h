// The language of conditions that the search speaks: conjunctions of simple tests of one feature each.
#pragma once

#include "results/triage/fact_table.h"

namespace sweep::mining {

// Never true of NULL, negated or not, as in SQL.
struct Term {
    enum class Test : std::uint8_t { kAmong, kAtMost, kBelow, kMultipleOf };

    std::size_t feature = 0;
    Test test = Test::kAmong;
    bool negated = false;
    // The bound or the divisor.
    double number = 0;
    // For kAmong: places in the feature's values, in rising order.
    std::vector<std::size_t> values{};
    // What it takes to state this term, in nats. A term must explain at least that much to be worth having.
    double cost = 0;
};

// With no term it holds for every vector.
struct Rule {
    std::vector<Term> terms{};

    double cost() const;
    Rule with(Term term) const;
    Rule without(std::size_t term) const;
};

bool holds(const FactTable& table, const Term& term, Row row);

// Whether the rule has a term about this fact, alone or compared with another.
bool speaks_of(const FactTable& table, const Rule& rule, std::string_view fact);

// Those of `rows` that it holds for.
Rows rows_meeting(const FactTable& table, const Rule& rule, const Rows& rows);

// True or false for every row of the table, never NULL.
std::string to_sql(const FactTable& table, const Rule& rule);
std::string to_words(const FactTable& table, const Rule& rule);
// For the condition that any of them holds.
std::string to_sql(const FactTable& table, const std::vector<Rule>& rules);
std::string to_words(const FactTable& table, const std::vector<Rule>& rules);

}  // namespace sweep::mining
