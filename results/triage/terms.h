// Every term that could narrow a set of rows, with what it would leave of them.
#pragma once

#include "results/triage/conjunction.h"

namespace sweep::mining {

struct RowCounts {
    double failing = 0;
    double passing = 0;
    double others = 0;

    double total() const { return failing + passing + others; }
    double rate() const { return failing > 0 ? failing / (failing + passing) : 0; }
    RowCounts operator+(const RowCounts& add) const {
        return {failing + add.failing, passing + add.passing, others + add.others};
    }
    RowCounts operator-(const RowCounts& part) const {
        return {failing - part.failing, passing - part.passing, others - part.others};
    }
};

// The rows that a condition should hold for, and those that it should not.
struct Examples {
    Rows failing{};
    Rows passing{};
    // They fail in another way, which may have the same cause. A condition is the better for holding for them.
    Rows others{};
    // Of the failures, if it is known. It rules some facts out.
    std::optional<Blame> blame{};

    RowCounts counts() const { return {1.0 * failing.size(), 1.0 * passing.size(), 1.0 * others.size()}; }
    Examples meeting(const FactTable& table, const Conjunction& conjunction) const {
        return {rows_meeting(table, conjunction, failing), rows_meeting(table, conjunction, passing),
                rows_meeting(table, conjunction, others), blame};
    }
};

// Terms that leave every row, or no failing one, are left out.
void for_each_term(const FactTable& table, const Examples& examples,
                   const std::function<void(const Term&, const RowCounts&)>& take);

}  // namespace sweep::mining
