#include "results/conditions/condition_facts.h"

#include <type_traits>

#include "results/store/schema.h"

namespace sweep {
namespace {

enum LeadingColumn : std::uint8_t { kId, kVector, kDevice, kChip, kRuntime, kArch, kPlatform, kFirstFact };

// As bind_value stores it.
template <typename Field>
FactValue stored_value(const Field& field) {
    if constexpr (std::is_enum_v<Field>) {
        return std::string(name_of(field));
    } else if constexpr (requires { field.has_value(); }) {
        return field ? stored_value(*field) : FactValue{};
    } else if constexpr (std::is_same_v<Field, std::string>) {
        return field.empty() ? FactValue{} : FactValue{field};
    } else if constexpr (std::is_same_v<Field, double>) {
        return field;
    } else {
        return static_cast<std::int64_t>(field);
    }
}

FactValue leading_value(std::size_t column, const Vector& vector, const RunFacts& run) {
    switch (column) {
        case kId:
            return id_text(vector_id(vector));
        case kVector:
            return canonical_json(vector);
        case kDevice:
            return run.device;
        case kChip:
            return run.chip;
        case kRuntime:
            return run.runtime;
        default:
            return stored_value(column == kArch ? run.arch : run.platform);
    }
}

FactValue result_value(std::size_t wanted, const Result& result) {
    FactValue value = stored_value(result.is_red());  // It follows the fields.
    std::size_t index = 0;
    for_each_field(result, [&](const char* /*name*/, const auto& field) {
        if (index++ == wanted) {
            value = stored_value(field);
        }
    });
    return value;
}

}  // namespace

std::span<const FactColumn> fact_columns(ConditionList::Scope scope) {
    static const std::vector<FactColumn> columns = [] {
        std::vector<FactColumn> list{{"id", "TEXT"},      {"vector", "TEXT"}, {"device", "TEXT"}, {"chip", "TEXT"},
                                     {"runtime", "TEXT"}, {"arch", ""},       {"platform", ""}};
        for (const Fact& fact : vector_facts()) {
            const char* number = fact.type == FactType::kReal ? "REAL" : "INTEGER";
            list.push_back({std::string(fact.name), fact.type == FactType::kText ? "TEXT" : number});
        }
        for (const ResultColumn& column : result_columns()) {
            list.push_back({column.name, column.is_shared_text ? "TEXT" : column.type});
        }
        list.push_back({"red", ""});
        return list;
    }();
    const bool all = scope == ConditionList::Scope::kResult;
    return std::span(columns).first(all ? columns.size() : kFirstFact + vector_facts().size());
}

void compute_facts(std::span<const std::size_t> wanted, const Vector& vector, const RunFacts& run, const Result& result,
                   std::span<FactValue> values) {
    const std::span<const Fact> facts = vector_facts();
    const FactSource source{vector, vector.input_placement(), vector.output_placement()};
    for (const std::size_t column : wanted) {
        if (column < kFirstFact) {
            values[column] = leading_value(column, vector, run);
        } else if (const std::size_t index = column - kFirstFact; index < facts.size()) {
            values[column] = facts[index].of(source);
        } else {
            values[column] = result_value(index - facts.size(), result);
        }
    }
}

}  // namespace sweep
