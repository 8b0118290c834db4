// Every term that could narrow a set of rows, with what it would leave of them.
#pragma once

#include <functional>

#include "results/triage/conjunction.h"

namespace sweep::mining {

// The rows that a condition should hold for, and those that it should not.
struct Examples {
    Rows failing{};
    Rows passing{};
    // Of the failures, if it is known. It rules some facts out.
    std::optional<Blame> blame{};
};

struct RowCounts {
    double failing = 0;
    double passing = 0;

    double total() const { return failing + passing; }
    double rate() const { return total() > 0 ? failing / total() : 0; }
    RowCounts operator+(const RowCounts& other) const { return {failing + other.failing, passing + other.passing}; }
    RowCounts operator-(const RowCounts& other) const { return {failing - other.failing, passing - other.passing}; }
};

inline RowCounts count_of(const Examples& examples) {
    return {static_cast<double>(examples.failing.size()), static_cast<double>(examples.passing.size())};
}

Examples examples_meeting(const FactTable& table, const Conjunction& conjunction, const Examples& examples);

// Feature by feature. Terms that leave every row, or no failing one, are left out.
void for_each_term(const FactTable& table, const Examples& examples,
                   const std::function<void(const Term&, const RowCounts&)>& take);

}  // namespace sweep::mining
