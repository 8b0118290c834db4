// The covering loop: fit a condition to the commonest symptom, set aside the failures that it explains, and go on.
#pragma once

#include "results/triage/observations.h"
#include "results/triage/search.h"

namespace sweep::mining {

// A condition may be wrong about one row in twenty.
inline bool is_rare(std::size_t misses, std::size_t rows) {
    return misses * 20 <= rows;
}

struct Cause : Fit {
    // Stands in for the conjunction, if it is not null.
    const Tested* tested = nullptr;
    // The conjunction was not searched for. It lists the calls of one op, which blame makes one cause.
    bool is_list = false;
    // The failures that it accounts for, probes too. No row belongs to two causes.
    Rows members{};
    // The judged rows that meet its condition.
    Rows matched{};
    // The commonest among the failures that it took.
    Symptom symptom{};

    Rows meeting(const FactTable& table, const Rows& rows) const {
        return tested != nullptr ? rows_of_both(rows, tested->rows) : rows_meeting(table, conjunction, rows);
    }
};

std::vector<Cause> find_causes(const Observations& seen);

}  // namespace sweep::mining
