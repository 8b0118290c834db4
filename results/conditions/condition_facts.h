// The columns of the view `facts`, worked out for a vector and a result that are not stored.
#pragma once

#include <span>

#include "results/conditions/condition.h"
#include "sweeps/vector/facts.h"

namespace sweep {

struct FactColumn {
    std::string name;
    // The affinity that the view gives it, which decides how it compares with a literal. Empty for none.
    std::string type;
};

// The columns of Scope::kVector come first, so an index means the same in both scopes.
std::span<const FactColumn> fact_columns(ConditionList::Scope scope);

// Sets values[i] for each index i in `wanted`.
void compute_facts(std::span<const std::size_t> wanted, const Vector& vector, const RunFacts& run, const Result& result,
                   std::span<FactValue> values);

}  // namespace sweep
