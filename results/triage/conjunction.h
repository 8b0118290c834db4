// The language of conditions that the search speaks: tests of one feature each, joined by AND.
#pragma once

#include "results/store/probes.h"
#include "results/triage/fact_table.h"

namespace sweep::mining {

// Never true of NULL, negated or not, as in SQL.
struct Term {
    std::size_t feature = 0;
    Test test = Test::kAmong;
    bool negated = false;
    // What the feature is compared with: for kAmong, some of its texts.
    double number = 0;
    std::vector<Code> texts{};
    // What it takes to state this term, in nats. A term must explain at least that much to be worth having.
    double cost = 0;

    bool is_about(std::string_view fact) const { return feature == fact_index(fact); }
};

// With no term it holds for every vector.
using Conjunction = std::vector<Term>;

Conjunction without_term(Conjunction conjunction, std::size_t index);

// "The fact has one of the values that it has in `rows`", for a fact that is a text.
Term among_values_of(const FactTable& table, std::string_view fact, const Rows& rows);

// Those of `rows` that it holds for.
Rows rows_meeting(const FactTable& table, const Conjunction& conjunction, Rows rows);

// True or false for every row of the table, never NULL. It is one text however the terms were found.
std::string to_sql(const FactTable& table, const Conjunction& conjunction);

// Where the phrase has no room for every term, it keeps those that set a call apart from a plain one, and that
// fewest of `rows` meet.
WordedCondition put_in_words(const FactTable& table, const Conjunction& conjunction, const Rows& rows);

}  // namespace sweep::mining
