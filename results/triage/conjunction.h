// The language of conditions that the search speaks: tests of one feature each, joined by AND.
#pragma once

#include "results/store/probes.h"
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
struct Conjunction {
    std::vector<Term> terms{};

    double cost() const;
    Conjunction with(Term term) const;
    Conjunction without(std::size_t term) const;
};

// "The fact has one of the values that it has in `rows`", for a fact that is a text.
Term among_values_of(const FactTable& table, std::string_view fact, const Rows& rows);

// Whether a term is about this fact, alone or compared with another.
bool speaks_of(const FactTable& table, const Term& term, std::string_view fact);

// Those of `rows` that it holds for.
Rows rows_meeting(const FactTable& table, const Conjunction& conjunction, Rows rows);

// True or false for every row of the table, never NULL. It is one text however the terms were found.
std::string to_sql(const FactTable& table, const Conjunction& conjunction);

// Where the phrase has no room for every term, it keeps those that set a call apart from a plain one, and that
// fewest of `rows` meet.
WordedCondition put_in_words(const FactTable& table, const Conjunction& conjunction, const Rows& rows);

}  // namespace sweep::mining
