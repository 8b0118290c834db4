#include "results/triage/fact_table.h"

#include <nlohmann/json.hpp>

#include "sweeps/json/json_input.h"

namespace sweep::mining {
namespace {

using Facts = const std::vector<FactValue>&;

constexpr double kDerivedCost = 5.9;

// For a fact, those that it is compared with, and those that it may be a multiple of.
struct Partners {
    std::string_view fact;
    std::vector<std::string_view> bounds;
    std::vector<std::string_view> divisors;
};

const auto kPartners = std::to_array<Partners>({
    {"height", {"width"}, {"width", "shard_height"}},
    {"width", {}, {"height", "grid_cores", "shard_width"}},
    {"total_height", {"width"}, {"grid_cores", "shard_height"}},
    {"batches", {"cores_used"}, {}},
    {"grid_y", {"grid_x"}, {}},
    {"cores_used", {}, {"grid_x"}},
    {"shard_height", {"shard_width", "height", "total_height"}, {"height"}},
    {"shard_width", {"width"}, {}},
    {"shards_down", {"shards_across", "grid_y"}, {}},
    {"shards_across", {"grid_x"}, {}},
    {"pages_down", {"pages_across"}, {}},
    {"tiles", {}, {"grid_cores"}},
    {"tiles_down", {}, {"grid_y"}},
    {"tiles_across", {}, {"grid_x"}},
});

Feature column(std::size_t index) {
    // In the order of Likelihood.
    constexpr std::array kNats{3.9, 3.2, 4.2, 5.0, kInfinity};
    const Fact& fact = vector_facts()[index];
    const std::string name(fact.name);
    return {{name, std::string(fact.words)},
            {"NOT " + name, std::string(fact.opposite)},
            fact.type,
            kNats.at(static_cast<std::size_t>(fact.likelihood)),
            fact.needs_shards          ? "sharded"
            : fact.needs_output_shards ? "output_sharded"
                                       : name + " IS NOT NULL",
            fact.needs_shards || fact.needs_output_shards,
            [index](Facts facts) { return facts[index]; },
            fact.likelihood != Likelihood::kNever && (fact.type == FactType::kText || fact.type == FactType::kFlag)};
}

Feature relation(std::string_view fact, Test test, std::string_view partner) {
    const Feature left = column(fact_index(fact));
    const Feature right = column(fact_index(partner));
    const auto value = [test, first = left.value, second = right.value](Facts facts) {
        const std::optional<double> one = number_in(first(facts));
        const std::optional<double> other = number_in(second(facts));
        return one && other && (other != 0 || test != Test::kMultipleOf) ? std::int64_t{passes(*one, test, *other)}
                                                                         : FactValue{};
    };
    const bool needs_shards = left.needs_shards || right.needs_shards;
    return {phrase_of(left.name, test, false, right.name),
            phrase_of(left.name, test, true, right.name),
            FactType::kFlag,
            kDerivedCost,
            needs_shards ? "sharded" : right.name.sql + " > 0",
            needs_shards,
            value};
}

// As in Python, a negative index counts from the end.
Feature dimension(int index, const Phrase& name, const std::string& guard) {
    const auto value = [index, shape = fact_index("shape")](Facts facts) {
        const auto sizes = Json::parse(std::get<std::string>(facts[shape])).get<std::vector<std::int64_t>>();
        const std::int64_t place = index < 0 ? std::ssize(sizes) + index : index;
        return place >= 0 && place < std::ssize(sizes) ? sizes[place] : FactValue{};
    };
    return {name, {}, FactType::kCount, kDerivedCost, guard, false, value};
}

}  // namespace

Rows rows_without(const Rows& rows, const Rows& removed) {
    Rows result;
    std::ranges::set_difference(rows, removed, std::back_inserter(result));
    return result;
}

Rows rows_of_both(const Rows& left, const Rows& right) {
    return rows_without(left, rows_without(left, right));
}

Rows rows_of_either(const Rows& left, const Rows& right) {
    Rows result;
    std::ranges::set_union(left, right, std::back_inserter(result));
    return result;
}

FactTable::FactTable() {
    while (features_.size() < vector_facts().size()) {
        features_.push_back(column(features_.size()));
    }
    features_.push_back(dimension(0, {"json_extract(shape, '$[0]')", "the first dimension"}, "rank > 0"));
    features_.push_back(
        dimension(-3, {"json_extract(shape, '$[#-3]')", "the third dimension from the end"}, "rank > 2"));
    for (const auto& [fact, bounds, divisors] : kPartners) {
        for (const Test test : {Test::kBelow, Test::kAtMost, Test::kEqual, Test::kMultipleOf}) {
            for (const std::string_view partner : test == Test::kMultipleOf ? divisors : bounds) {
                features_.push_back(relation(fact, test, partner));
            }
        }
    }
}

Row FactTable::add(const std::vector<FactValue>& facts) {
    for (Feature& feature : features_) {
        const auto [entry, is_new] = feature.codes.try_emplace(feature.value(facts), values_.size());
        if (is_new) {
            values_.push_back(entry->first);
        }
        cells_.push_back(entry->second);
    }
    return cells_.size() / features_.size() - 1;
}

std::vector<std::uint32_t> FactTable::count_codes(const Rows& rows) const {
    std::vector<std::uint32_t> counts(values_.size());
    for (const Row row : rows) {
        for (const Code code : codes(row)) {
            ++counts[code];
        }
    }
    return counts;
}

std::size_t fact_index(std::string_view name) {
    return std::ranges::find(vector_facts(), name, &Fact::name) - vector_facts().begin();
}

}  // namespace sweep::mining
