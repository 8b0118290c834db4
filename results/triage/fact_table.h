// The facts of many vectors, in the form that the search counts fastest.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "sweeps/vector/facts.h"

namespace sweep::mining {

using Row = std::uint32_t;
using Rows = std::vector<Row>;

// Rows are kept in rising order.
Rows rows_without(const Rows& rows, const Rows& removed);
Rows rows_of_both(const Rows& left, const Rows& right);
Rows rows_of_either(const Rows& left, const Rows& right);

// Stands for one value of one feature. A feature's codes are consecutive: NULL, then its values in rising order.
using Code = std::uint32_t;

// A fact, or a relation between two.
struct Feature {
    enum class Kind : std::uint8_t {
        kFact,
        // -1, 0 or 1, as `fact` is less than, equal to or greater than `other`.
        kOrder,
        // Whether `fact` is a multiple of `other`.
        kMultiple,
    };

    Kind kind = Kind::kFact;
    const Fact* fact = nullptr;
    const Fact* other = nullptr;
    // What it takes to name this feature, in nats. The facts that faults usually turn on are the cheapest. Infinite
    // for one that the search leaves alone.
    double cost = 0;
    Code null_code = 0;
    // Without NULL. Text is in `texts`, and everything else in `numbers`.
    std::vector<double> numbers{};
    std::vector<std::string> texts{};
    // SQL that is false where the feature is NULL; empty if it never is.
    std::string guard{};

    bool needs_shards() const {
        return fact->needs_shards || fact->needs_output_shards || (other != nullptr && other->needs_shards);
    }
    std::size_t size() const { return numbers.size() + texts.size(); }
    Code code_of(std::size_t value) const { return null_code + 1 + static_cast<Code>(value); }
};

class FactTable {
public:
    class Builder {
    public:
        Builder();
        // In the order of vector_facts().
        void add(const std::vector<FactValue>& facts);
        FactTable build() const;

    private:
        struct Column {
            Feature feature;
            // Empty for a column of `facts`, and for a relation.
            FactValue (*derive)(const std::vector<FactValue>&) = nullptr;
            std::unordered_map<FactValue, Code> seen{};
        };

        std::vector<Column> columns_;
        // Row by row, numbered in the order that each column first saw them.
        std::vector<Code> cells_;
    };

    const std::vector<Feature>& features() const { return features_; }
    // The place of a fact among them.
    std::size_t feature_of(std::string_view fact) const;
    // For each code, how many of the rows have it.
    std::vector<std::uint32_t> count_codes(const Rows& rows) const;
    // One for each feature.
    std::span<const Code> codes(Row row) const { return {cells_.data() + row * features_.size(), features_.size()}; }

private:
    std::vector<Feature> features_;
    std::vector<Code> cells_;
    std::size_t code_count_ = 0;
};

// Its place in vector_facts().
std::size_t fact_index(std::string_view name);

}  // namespace sweep::mining
