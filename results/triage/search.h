// The one search: the condition that best tells failing rows from passing ones.
//
// A condition is worth what it saves in describing which rows fail, in nats, less what it takes to state. That one
// figure prefers the simple condition, and is also the test of significance: the terms' costs charge for every
// condition that might have been tried, so random failures reach a worth of w with a chance of the order of e^-w.
#pragma once

#include "results/triage/terms.h"

namespace sweep::mining {

struct Fit {
    Conjunction conjunction{};
    // Others that are worth nearly as much, best first.
    std::vector<Conjunction> rivals{};
    double worth = 0;
};

// With no terms if nearly every row fails, and empty if nothing is significant. Where the failures `look_alike`, one
// cause for all of them is likely from the start, so fewer are enough. The rows from `run_rows` on are probes.
std::optional<Fit> fit_condition(const FactTable& table, const Examples& examples, bool look_alike,
                                 Row run_rows = std::numeric_limits<Row>::max());

}  // namespace sweep::mining
