#include "results/triage/fact_table.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <stdexcept>

namespace sweep::mining {
namespace {

double cost_of(const Fact& fact) {
    // In the order of Likelihood.
    constexpr std::array kNats{3.9, 3.2, 4.2, 5.0, kInfinity};
    return kNats.at(static_cast<std::size_t>(fact.likelihood));
}

struct Relation {
    Feature::Kind kind;
    std::string_view left;
    std::string_view right;
};

constexpr double kRelationCost = 5.5;
constexpr auto kRelations = std::to_array<Relation>({
    {Feature::Kind::kOrder, "height", "width"},
    {Feature::Kind::kOrder, "total_height", "width"},
    {Feature::Kind::kOrder, "grid_y", "grid_x"},
    {Feature::Kind::kOrder, "shard_height", "shard_width"},
    {Feature::Kind::kOrder, "shard_height", "height"},
    {Feature::Kind::kOrder, "shard_height", "total_height"},
    {Feature::Kind::kOrder, "shard_width", "width"},
    {Feature::Kind::kOrder, "shards_down", "shards_across"},
    {Feature::Kind::kOrder, "shards_down", "grid_y"},
    {Feature::Kind::kOrder, "shards_across", "grid_x"},
    {Feature::Kind::kOrder, "pages_down", "pages_across"},
    {Feature::Kind::kOrder, "batches", "cores_used"},
    {Feature::Kind::kMultiple, "width", "height"},
    {Feature::Kind::kMultiple, "height", "width"},
    {Feature::Kind::kMultiple, "height", "shard_height"},
    {Feature::Kind::kMultiple, "shard_height", "height"},
    {Feature::Kind::kMultiple, "total_height", "grid_cores"},
    {Feature::Kind::kMultiple, "width", "grid_cores"},
    {Feature::Kind::kMultiple, "cores_used", "grid_x"},
    {Feature::Kind::kMultiple, "total_height", "shard_height"},
    {Feature::Kind::kMultiple, "width", "shard_width"},
    {Feature::Kind::kMultiple, "tiles", "grid_cores"},
    {Feature::Kind::kMultiple, "tiles_down", "grid_y"},
    {Feature::Kind::kMultiple, "tiles_across", "grid_x"},
});

// As in Python, a negative index counts from the end.
template <int Index>
FactValue dimension(const std::vector<FactValue>& facts) {
    static const std::size_t shape_index = fact_index("shape");
    static const std::size_t rank_index = fact_index("rank");
    const std::int64_t rank = std::get<std::int64_t>(facts[rank_index]);
    const std::int64_t place = Index < 0 ? rank + Index : Index;
    if (place < 0 || place >= rank) {
        return {};
    }
    const auto& shape = std::get<std::string>(facts[shape_index]);
    std::size_t start = 1;
    for (std::int64_t skipped = 0; skipped < place; ++skipped) {
        start = shape.find(',', start) + 1;
    }
    std::int64_t size = 0;
    std::from_chars(shape.data() + start, shape.data() + shape.size(), size);
    return size;
}

// Single dimensions have no columns of their own, so their names are expressions.
struct Dimension {
    Fact fact;
    std::string_view guard;
    FactValue (*derive)(const std::vector<FactValue>&);
};

constexpr double kDimensionCost = 5.5;
const auto kDimensions = std::to_array<Dimension>({
    {{"json_extract(shape, '$[0]')", FactType::kCount, "the first dimension", nullptr}, "rank > 0", dimension<0>},
    {{"json_extract(shape, '$[#-3]')", FactType::kCount, "the third dimension from the end", nullptr},
     "rank > 2",
     dimension<-3>},
});

std::size_t place_of(const Fact* fact) {
    return fact - vector_facts().data();
}

FactValue value_of(const Feature& feature, const std::vector<FactValue>& facts) {
    const FactValue& value = facts[place_of(feature.fact)];
    if (feature.kind == Feature::Kind::kFact) {
        return value;
    }
    const auto* left = std::get_if<std::int64_t>(&value);
    const auto* right = std::get_if<std::int64_t>(&facts[place_of(feature.other)]);
    if (left == nullptr || right == nullptr || *right == 0) {
        return {};
    }
    if (feature.kind == Feature::Kind::kMultiple) {
        return std::int64_t{*left % *right == 0 ? 1 : 0};
    }
    return std::clamp<std::int64_t>(*left - *right, -1, 1);
}

std::string guard_of(const Feature& feature) {
    if (feature.other == nullptr && feature.fact->needs_output_shards) {
        return "output_sharded";
    }
    return feature.needs_shards() ? "sharded" : std::string(feature.fact->name) + " IS NOT NULL";
}

}  // namespace

Rows rows_without(const Rows& rows, const Rows& removed) {
    Rows result;
    std::ranges::set_difference(rows, removed, std::back_inserter(result));
    return result;
}

Rows rows_of_both(const Rows& left, const Rows& right) {
    Rows result;
    std::ranges::set_intersection(left, right, std::back_inserter(result));
    return result;
}

Rows rows_of_either(const Rows& left, const Rows& right) {
    Rows result;
    std::ranges::set_union(left, right, std::back_inserter(result));
    return result;
}

std::size_t FactTable::feature_of(std::string_view fact) const {
    return std::ranges::find(features_, fact, [](const Feature& one) { return one.fact->name; }) - features_.begin();
}

std::vector<std::uint32_t> FactTable::count_codes(const Rows& rows) const {
    std::vector<std::uint32_t> counts(code_count_);
    for (const Row row : rows) {
        for (const Code code : codes(row)) {
            ++counts[code];
        }
    }
    return counts;
}

std::size_t fact_index(std::string_view name) {
    const auto found = std::ranges::find(vector_facts(), name, &Fact::name);
    if (found == vector_facts().end()) {
        throw std::logic_error("no fact is named " + std::string(name));
    }
    return place_of(&*found);
}

FactTable::Builder::Builder() {
    for (const Fact& fact : vector_facts()) {
        // A list of one op's calls may have to name their scalars.
        if (fact.likelihood != Likelihood::kNever || fact.name == "params") {
            columns_.push_back({{.fact = &fact, .cost = cost_of(fact)}});
        }
    }
    for (const auto& [fact, guard, derive] : kDimensions) {
        columns_.push_back({{.fact = &fact, .cost = kDimensionCost, .guard = std::string(guard)}, derive});
    }
    for (const auto& [kind, left, right] : kRelations) {
        columns_.push_back(
            {{kind, &vector_facts()[fact_index(left)], &vector_facts()[fact_index(right)], kRelationCost}});
    }
}

void FactTable::Builder::add(const std::vector<FactValue>& facts) {
    for (Column& column : columns_) {
        const auto next = static_cast<Code>(column.seen.size());
        FactValue value = column.derive != nullptr ? column.derive(facts) : value_of(column.feature, facts);
        cells_.push_back(column.seen.try_emplace(std::move(value), next).first->second);
    }
}

FactTable FactTable::Builder::build() const {
    FactTable table;
    std::vector<std::vector<Code>> final_codes;
    for (const Column& column : columns_) {
        Feature feature = column.feature;
        feature.null_code = static_cast<Code>(table.code_count_);
        if (column.derive == nullptr && column.seen.contains(FactValue{})) {
            feature.guard = guard_of(feature);
        }
        std::vector<Code>& codes = final_codes.emplace_back(column.seen.size(), feature.null_code);
        for (const auto& [value, first_code] : std::map(column.seen.begin(), column.seen.end())) {
            if (const auto* text = std::get_if<std::string>(&value)) {
                feature.texts.push_back(*text);
            } else if (const auto* count = std::get_if<std::int64_t>(&value)) {
                feature.numbers.push_back(static_cast<double>(*count));
            } else if (const auto* real = std::get_if<double>(&value)) {
                feature.numbers.push_back(*real);
            } else {
                continue;
            }
            codes[first_code] = feature.code_of(feature.size() - 1);
        }
        table.code_count_ += feature.size() + 1;
        table.features_.push_back(std::move(feature));
    }
    table.cells_.resize(cells_.size());
    for (std::size_t row_start = 0; row_start < cells_.size(); row_start += columns_.size()) {
        for (std::size_t column = 0; column < columns_.size(); ++column) {
            table.cells_[row_start + column] = final_codes[column][cells_[row_start + column]];
        }
    }
    return table;
}

}  // namespace sweep::mining
