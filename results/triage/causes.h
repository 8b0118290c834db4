// Deciding which failures share a cause, from their conditions and from how they look.
#pragma once

#include "results/triage/observations.h"
#include "results/triage/terms.h"

namespace sweep::mining {

struct Cause {
    // It strikes where any of them holds.
    std::vector<Rule> rules{};
    // The failures that it accounts for. No row belongs to two causes.
    Rows members{};
    // The rows that speak against a condition for it.
    Rows passing{};
    // Its rule fits, but too few rows to rule out chance.
    bool guessed = false;
};

std::vector<Cause> find_causes(const FactTable& table, const std::map<Row, Failure>& failures);

Rows all_rows(const FactTable& table);
Rows rows_meeting(const FactTable& table, const Cause& cause, const Rows& rows);

}  // namespace sweep::mining
