// The order in which a run takes its vectors.
#pragma once

#include <unordered_map>

#include <unordered_set>
#include "harness/run/plan.h"

namespace sweep {

// Vectors with one op, scalars and dtype come together, so that they share compiled kernels and one reference; among
// those, vectors with one shard shape do. Otherwise the order is kept.
void order_for_reuse(std::vector<const Task*>& tasks);

struct BudgetHints {
    // The vectors of the quick suite.
    std::unordered_set<VectorId> quick{};
    // See Target. Empty if the device compiles nothing, or does not say.
    std::string compiled_keys{};
};

// What failed last time, then the quick suite, then what has never run, then the rest. Each comes in an order that
// covers pairs of facts early, in which a vector moves back by what it will cost to compile.
void order_for_budget(std::vector<const Task*>& tasks, const std::unordered_map<VectorKey, bool>& last_failed,
                      const BudgetHints& hints, std::uint64_t seed);

// "the budget ran out after 120 of 800 vectors, which cover ..."
std::string describe_coverage(const std::vector<const Task*>& tasks, const std::unordered_set<VectorKey>& judged);

}  // namespace sweep
