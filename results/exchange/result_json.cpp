#include "results/exchange/result_json.h"

#include <nlohmann/json.hpp>

#include "results/store/call_sites_json.h"
#include "shard_spec/error.h"

namespace sweep {
namespace {

bool holds_json(std::string_view field) {
    return field == "worst" || field == "damage" || field == "error_curve" || field == "accuracy" ||
           field == "first_attempt" || field == "kernels" || field == "call_sites";
}

template <typename Field>
Json to_value(std::string_view name, const Field& field) {
    if constexpr (requires { field.has_value(); }) {
        return field ? to_value(name, *field) : Json();
    } else if constexpr (std::is_enum_v<Field>) {
        return name_of(field);
    } else if constexpr (std::is_same_v<Field, std::string>) {
        if (field.empty()) {
            return nullptr;
        }
        return holds_json(name) ? parse_json(field) : Json(field);
    } else {
        return field;
    }
}

template <typename Field>
void from_value(std::string_view name, const Json& value, Field& field) {
    if constexpr (requires { field.has_value(); }) {
        from_value(name, value, field.emplace());
    } else if constexpr (std::is_enum_v<Field>) {
        field = parse_name<Field>(name, as_text(value, name));
    } else if constexpr (std::is_same_v<Field, std::string>) {
        if (holds_json(name) && !value.is_structured()) {
            throw InputError(std::string(name) + " must be an object or a list, not " + quote(dump_json(value)));
        }
        field = holds_json(name) ? dump_json(value) : as_text(value, name);
    } else if constexpr (std::is_same_v<Field, bool>) {
        // SQL gives flags as 0 and 1.
        field = value.is_number() ? as_integer(value, name, 0, 1) == 1 : as_flag(value, name);
    } else if constexpr (std::is_same_v<Field, double>) {
        field = as_number(value, name);
    } else {
        constexpr std::int64_t kMostCount = std::int64_t{1} << 40;  // Sums of them must not overflow.
        field = as_integer(value, name, 0, kMostCount);
    }
}

}  // namespace

Json result_json(const Run& run, const StoredResult& stored) {
    Json line{{"id", stored.vector.id}, {"vector", parse_json(stored.vector.json)}};
    for (const auto& [name, field] : kRunFields) {
        line[name] = to_value(name, run.*field);
    }
    line[kUsableL1Field] = to_value(kUsableL1Field, run.usable_l1_bytes);
    for_each_field(stored.result, [&](const char* name, const auto& field) { line[name] = to_value(name, field); });
    return line;
}

Result parse_result(const Json& line) {
    as_text(required_key(line, "a result", "status"), "status");
    Result result;
    for_each_field(result, [&]<typename Field>(const char* name, Field& field) {
        const Json* value = optional_key(line, name);
        const bool is_blank = value == nullptr || (!std::is_same_v<Field, Status> && value->is_string() &&
                                                   value->get_ref<const std::string&>().empty());
        // A figure that is not finite has no value, as in our own export.
        if (!is_blank && !is_non_finite(*value)) {
            from_value(name, *value, field);
        }
    });
    result.call_sites = call_sites_json(call_sites_of(result));
    return result;
}

}  // namespace sweep
