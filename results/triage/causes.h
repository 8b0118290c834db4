// Deciding which failures share a cause, from their conditions and from how they look.
#pragma once

#include "results/triage/observations.h"
#include "results/triage/terms.h"

namespace sweep::mining {

struct Cause {
    // Where its rules come from.
    enum class Source : std::uint8_t {
        kSearch,
        // They fit, but too few rows to rule out chance.
        kGuess,
        // They list what the members have in common. It is blame that makes these one cause.
        kBlame,
    };
    // It strikes where any of them holds.
    std::vector<Rule> rules{};
    // The failures that it accounts for. No row belongs to two causes.
    Rows members{};
    // The rows that speak against a condition for it.
    Rows passing{};
    Source source = Source::kSearch;
    // Failures outside it that were left for no other cause: a fair refit must be free to take them.
    Rows strays{};
};

// The causes of the failing examples. Rows that are not among the examples are no evidence.
std::vector<Cause> find_causes(const FactTable& table, const std::map<Row, Failure>& failures,
                               const Examples& examples);

bool share_a_fact(const FactTable& table, const Cause& one, const Cause& other);

Rows all_rows(const FactTable& table);
Rows rows_meeting(const FactTable& table, const Cause& cause, const Rows& rows);

}  // namespace sweep::mining
