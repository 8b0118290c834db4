// Finding the rules that account for one given failure. Unlike search.h it asks for no significance, since a rule
// from here is tested on new vectors before anyone believes it.
#pragma once

#include <vector>

#include "results/triage/terms.h"

namespace sweep::mining {

// Rules that hold for every one of `anchors`. The first is the best: short, true of few passing rows and of many
// failing ones. The others are nearly as good.
std::vector<Rule> rules_around(const FactTable& table, const Rows& anchors, const Examples& examples);

}  // namespace sweep::mining
