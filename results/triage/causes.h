// The covering loop: fit a condition to the commonest symptom, set aside the failures that it explains, and go on.
#pragma once

#include "results/triage/observations.h"
#include "results/triage/search.h"

namespace sweep::mining {

// A condition may be wrong about one row in so many.
constexpr std::size_t kRowsForEachMiss = 20;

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
        return tested != nullptr ? rows_of_both(tested->rows, rows) : rows_meeting(table, conjunction, rows);
    }
};

// Whether the result speaks against a cause with that blame, if the cause's condition holds for its vector.
bool is_spared(const Result& result, std::optional<Blame> blame);

std::vector<Cause> find_causes(Observations& observations);

}  // namespace sweep::mining
