#include "sweeps/import/tt_metal_record.h"

#include <fmt/core.h>

#include <algorithm>

#include "shard_spec/error.h"
#include "sweeps/import/python_literal.h"
#include "sweeps/import/ttnn_objects.h"

namespace sweep {
namespace {

// What the framework notes about a vector, and the command queue, which changes no result.
constexpr auto kBookkeeping = std::to_array<std::string_view>({"sweep_name",
                                                               "suite_name",
                                                               "validity",
                                                               "invalid_reason",
                                                               "status",
                                                               "timestamp",
                                                               "input_hash",
                                                               "vector_id",
                                                               "tag",
                                                               "op_name",
                                                               "config_hash",
                                                               "config_id",
                                                               "sweep_source_hash",
                                                               "traced_source",
                                                               "traced_machine_info",
                                                               "traced_config_name",
                                                               "mesh_coords",
                                                               "__absent_keys__",
                                                               "queue_id",
                                                               "cq_id"});

Json field_at(const Json& object, std::initializer_list<const char*> path) {
    const Json* value = &object;
    for (const char* key : path) {
        value = value != nullptr ? optional_key(*value, key) : nullptr;
    }
    return value != nullptr ? *value : Json();
}

Json fields_of_tensor(const Json& tensor) {
    const auto first_of = [&](const char* key, const char* other) {
        return field_at(tensor, {optional_key(tensor, key) != nullptr ? key : other});
    };
    return {{"shape", first_of("original_shape", "shape")},
            {"dtype", first_of("original_dtype", "dtype")},
            {"layout", field_at(tensor, {"layout"})},
            {"memory_config", field_at(tensor, {"memory_config"})},
            {"storage_type", field_at(tensor, {"storage_type"})},
            {"tile", field_at(tensor, {"tile"})},
            {"transposed_tile", field_at(tensor, {"transposed_tile"})},
            {"padded_shape", field_at(tensor, {"padded_shape"})}};
}

// The tracer of 2025 printed C++'s TensorSpec. It shows a tile even for ROW_MAJOR, which only its alignment tells.
Json fields_of_tensor_spec(const Json& tensor) {
    const Json spec = field_at(tensor, {"tensor_spec", "tensor_layout"});
    Json layout = field_at(tensor, {"layout"});
    if (const Json alignment = field_at(spec, {"alignment"}); layout.is_null() && alignment.size() == 1) {
        layout = "ROW_MAJOR";
    }
    return {{"shape", field_at(tensor, {"tensor_spec", "logical_shape"})},
            {"dtype", field_at(spec, {"dtype"})},
            {"layout", layout},
            {"memory_config", field_at(spec, {"memory_config"})},
            {"storage_type", field_at(tensor, {"storage_type"})},
            {"tile", field_at(spec, {"page_config", "config", "tile", "tile_shape"})}};
}

}  // namespace

TtMetalRecord::TtMetalRecord(const Json& parameters) {
    if (!parameters.is_object()) {
        throw InputError("the parameters must be an object, not " + quote(dump_json(parameters)));
    }
    Json inner = Json::object();
    for (auto item = parameters.begin(); item != parameters.end(); ++item) {
        const std::string& name = item.key();
        if (std::ranges::count(kBookkeeping, name) > 0) {
            continue;
        }
        const bool is_spec = name == "input_spec" || name.ends_with("_specs");
        Json value = is_spec && item->is_string() ? parse_python_literal(as_text(*item, name)) : plain_value(*item);
        if (value.is_object() && (is_spec || name == "input_shape")) {
            inner.update(value);
        } else {
            add(is_spec && name.starts_with("input_") ? "input_shape" : name, std::move(value));
        }
    }
    for (auto item = inner.begin(); item != inner.end(); ++item) {
        add(item.key(), plain_value(*item));
    }
}

void TtMetalRecord::add(const std::string& name, Json value) {
    const Json* older = optional_key(value, "Tensor");
    const Json type = field_at(value, {"type"});
    if (older != nullptr || type == "ttnn.Tensor" || type == "torch.Tensor" || value.contains("original_shape")) {
        const Json fields = older != nullptr ? fields_of_tensor_spec(*older) : fields_of_tensor(value);
        for (auto field = fields.begin(); field != fields.end(); ++field) {
            rest_[name + "_" + field.key()] = plain_value(*field);
        }
    } else if (value != "__ABSENT__") {
        rest_[name] = std::move(value);
    }
}

std::optional<Json> TtMetalRecord::take_or_none(const Names& names) {
    std::optional<Json> taken;
    for (const std::string& name : names) {
        const auto found = rest_.find(name);
        if (name.empty() || found == rest_.end()) {
            continue;
        }
        if (!taken || taken->is_null()) {
            taken = std::move(*found);
        } else if (*taken != *found) {
            continue;
        }
        rest_.erase(found);
    }
    return taken;
}

std::optional<Json> TtMetalRecord::take(const Names& names) {
    std::optional<Json> value = take_or_none(names);
    if (value && value->is_null()) {
        value.reset();
    }
    return value;
}

Json TtMetalRecord::require(const Names& names) {
    std::optional<Json> value = take(names);
    if (!value) {
        throw InputError(fmt::format("the vector lacks the parameter '{}'", names.front()));
    }
    return std::move(*value);
}

// The newer results store a flag as a number.
bool TtMetalRecord::take_flag(const std::string& name) {
    const Json value = take({name}).value_or(false);
    return value.is_number() ? as_integer(value, name, 0, 1) == 1 : as_flag(value, name);
}

}  // namespace sweep
