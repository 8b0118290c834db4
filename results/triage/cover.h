// Finding as many rules as the failing rows have causes.
#pragma once

#include "results/triage/search.h"

namespace sweep::mining {

// Rows are kept in rising order throughout.
Rows rows_without(const Rows& rows, const Rows& removed);
Rows rows_of_both(const Rows& left, const Rows& right);
Rows rows_of_either(const Rows& left, const Rows& right);

// Each is significant beside the others. Failing rows that none holds for are noise.
std::vector<Rule> cover(const FactTable& table, const Examples& examples);

}  // namespace sweep::mining
