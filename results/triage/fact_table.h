// The facts of many vectors, in the form that the search counts fastest.
#pragma once

#include <map>

#include "results/triage/comparison.h"
#include "sweeps/vector/facts.h"

namespace sweep::mining {

using Row = std::uint32_t;
// In rising order.
using Rows = std::vector<Row>;

Rows rows_without(const Rows& rows, const Rows& removed);
Rows rows_of_both(const Rows& left, const Rows& right);
Rows rows_of_either(const Rows& left, const Rows& right);

// Stands for one value of one feature.
using Code = std::uint32_t;

// A fact, or something that follows from the facts. The facts come first, in their own order.
struct Feature {
    // For a flag, that it is set, and that it is not.
    Phrase name;
    Phrase opposite{};
    FactType type = FactType::kFlag;
    // What it takes to name it, in nats. The facts that faults usually turn on are the cheapest.
    double cost = 0;
    // SQL that is false where it is NULL.
    std::string guard{};
    bool needs_shards = false;
    std::function<FactValue(const std::vector<FactValue>&)> value{};
    // Names and flags pick a code path in the runtime. Sizes seldom do.
    bool is_form = false;
    std::map<FactValue, Code> codes{};
};

class FactTable {
public:
    FactTable();
    // In the order of vector_facts().
    Row add(const std::vector<FactValue>& facts);

    const std::vector<Feature>& features() const { return features_; }
    // One for each feature.
    std::span<const Code> codes(Row row) const { return {cells_.data() + row * features_.size(), features_.size()}; }
    const FactValue& value(Code code) const { return values_[code]; }
    std::size_t code_count() const { return values_.size(); }
    // For each code, how many of the rows have it.
    std::vector<std::uint32_t> count_codes(const Rows& rows) const;

private:
    std::vector<Feature> features_;
    std::vector<FactValue> values_;
    std::vector<Code> cells_;
};

// Its place in vector_facts().
std::size_t fact_index(std::string_view name);

}  // namespace sweep::mining
