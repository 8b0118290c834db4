// Whether a cause's condition has predicted rows that it was not fitted to.
#pragma once

#include "results/triage/causes.h"

namespace sweep::mining {

// The right predictions that confirm a condition, on each side of it.
constexpr std::int64_t kEnoughPredictions = 12;
// A condition may be wrong about one row in so many.
constexpr std::size_t kRowsForEachMiss = 25;

struct Confirmation {
    bool confirmed = false;
    // What confirms it, or why it is a guess: a clause.
    std::string evidence{};
};

// Why no number of right predictions could confirm these rules. Empty if some could.
std::string flaw_of(const FactTable& table, const std::vector<Rule>& rules);

// Hides a third of the run's shapes at a time, and searches again without them. `cause` is one of `causes`.
Confirmation confirm_by_holding_out(const FactTable& table, const Observations& observations, const Cause& cause,
                                    const std::vector<Cause>& causes);

}  // namespace sweep::mining
