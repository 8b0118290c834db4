// Testing findings on vectors that the run did not have.
#pragma once

#include "harness/investigate/shrink.h"
#include "results/triage/triage.h"

namespace sweep {

// Runs new vectors on which a finding's condition and its rivals disagree, and others on both sides of it, and sorts
// the run again with what they show. Nothing is stored.
Triage triage_with_probes(Database& database, const Run& run, TrialBudget& trials, const RuleBook& rules);

}  // namespace sweep
