// The keys of a vector's JSON: how each is read, and how it is written for the id.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "kernels/ops/catalogue.h"
#include "kernels/ops/own_ops.h"
#include "kernels/ops/stored_values.h"
#include "shard_spec/error.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

struct VectorKeyRecord {
    const char* name;
    // The value's JSON. It must be empty at the key's default, unless the key is as old as the ids.
    std::string (*write)(const Vector&);
    // May rely on the keys before it. An absent or null key is not read.
    void (*read)(const Json&, Vector&);
    bool required = false;
    // It is read after the others.
    bool waits = false;
};

std::string in_quotes(std::string_view name) {
    return std::string(1, '"').append(name).append(1, '"');
}

// JSON has no NaN and no infinity.
constexpr auto kNonFiniteNames = std::to_array<std::string_view>({"nan", "inf", "-inf"});

std::string pad_value_json(const Vector& vector) {
    if (std::isfinite(vector.pad_value)) {
        return vector.pad_value == 0 ? "" : number_json(vector.pad_value, false);
    }
    return in_quotes(kNonFiniteNames.at(std::isnan(vector.pad_value) ? 0 : vector.pad_value > 0 ? 1 : 2));
}

void read_pad_value(const Json& json, Vector& vector) {
    constexpr std::array kValues{kNone, kInfinity, -kInfinity};
    vector.pad_value = json.is_string()
                           ? kValues.at(index_of_name("pad_value", as_text(json, "pad_value"), kNonFiniteNames))
                           : parse_scalar(json, {.name = "pad_value"});
}

void read_padded_shape(const Json& json, Vector& vector) {
    const Shape least = vector.padded_shape();
    const Shape given = parse_shape(json);
    const Extent extra{given.height() - least.height(), given.width() - least.width()};
    if (given.rank() != least.rank() || !std::equal(least.dims.begin(), least.dims.end() - 2, given.dims.begin()) ||
        extra.height < 0 || extra.width < 0 || extra.height % vector.tile.height != 0 ||
        extra.width % vector.tile.width != 0) {
        throw InputError(
            fmt::format("padded_shape must be {}, with whole tiles more in its last two dimensions or none, not {}",
                        to_string(least), to_string(given)));
    }
    vector.extra_padding = extra;
}

void read_scalar_types(const Json& json, Vector& vector) {
    constexpr auto kTypeNames = std::to_array<std::string_view>({"int", "float"});
    if (!json.is_object() || vector.op == nullptr) {
        throw InputError(fmt::format(R"(scalar_types needs an op, and must be like {{"scalar": "int"}}, not {})",
                                     quote(dump_json(json))));
    }
    const UnaryOp& op = *vector.op;
    for (const auto& item : json.items()) {
        const std::size_t slot = scalar_slot(op, item.key());
        const std::size_t named = index_of_name("type of a scalar", as_text(item.value(), item.key()), kTypeNames);
        const ScalarType type = vector.scalar_types.at(slot) = named == 0 ? ScalarType::kInt : ScalarType::kFloat;
        if (op.scalars[slot].kind != ScalarKind::kNumber ||
            op.sent_type(slot, vector.dtype, vector.params, vector.scalar_types) != type) {
            throw InputError(fmt::format("scalar_types: {} = {} cannot be sent as {}", op.scalars[slot].name,
                                         scalar_json(vector.params.at(slot), op.scalars[slot]), kTypeNames.at(named)));
        }
        if (type == op.sent_type(slot, vector.dtype, vector.params)) {
            vector.scalar_types.at(slot) = ScalarType::kUsual;
        }
    }
}

// In alphabetical order, which is that of the canonical JSON.
constexpr auto kVectorKeys = std::to_array<VectorKeyRecord>({
    {"after", [](const Vector& v) { return v.after.empty() ? "" : canonical_json(v.after.front()); },
     [](const Json& json, Vector& v) {
         v.after = {parse_vector(json, {v.op, v.seed, false, v.op != nullptr && v.op->origin != Origin::kCatalogue})};
         if (!v.after.front().after.empty()) {
             throw InputError("the vector under 'after' cannot have an 'after' of its own");
         }
     }},
    {"dtype", [](const Vector& v) { return in_quotes(name_of(v.dtype)); },
     [](const Json& json, Vector& v) { v.dtype = parse_enum<DType>(json, "dtype"); }},
    {"fused", [](const Vector& v) { return v.fused == Fusion::kNone ? "" : in_quotes(name_of(v.fused)); },
     [](const Json& json, Vector& v) { v.fused = parse_enum<Fusion>(json, "fused"); }},
    {"grad_memory",
     [](const Vector& v) { return v.grad_memory.value_or(v.memory) == v.memory ? "" : canonical_json(*v.grad_memory); },
     [](const Json& json, Vector& v) {
         if (Memory memory = parse_memory(json); memory != v.memory) {
             v.grad_memory = std::move(memory);
         }
     },
     false, true},
    {"layout", [](const Vector& v) { return in_quotes(name_of(v.layout)); },
     [](const Json& json, Vector& v) { v.layout = parse_enum<Layout>(json, "layout"); }},
    {"memory", [](const Vector& v) { return canonical_json(v.memory); },
     [](const Json& json, Vector& v) { v.memory = parse_memory(json); }, true},
    {"op", [](const Vector& v) { return v.op == nullptr ? "" : in_quotes(v.op->name); },
     [](const Json& json, Vector& v) {
         v.op = v.op != nullptr && v.op->name == as_text(json, "op") ? v.op : &find_op(as_text(json, "op"));
         v.params = narrow_to_name(as_text(json, "op"), *v.op, v.op->default_scalars());
     }},
    {"output", [](const Vector& v) { return v.output == OutputMode::kNew ? "" : in_quotes(name_of(v.output)); },
     [](const Json& json, Vector& v) { v.output = parse_enum<OutputMode>(json, "output"); }},
    {"output_dtype",
     [](const Vector& v) {
         return v.output_dtype.value_or(v.dtype) == v.dtype ? "" : in_quotes(name_of(*v.output_dtype));
     },
     [](const Json& json, Vector& v) {
         if (const auto dtype = parse_enum<DType>(json, "output_dtype"); dtype != v.dtype) {
             v.output_dtype = dtype;
         }
     }},
    {"output_memory",
     [](const Vector& v) {
         return v.output_memory && *v.output_memory != v.memory ? canonical_json(*v.output_memory) : "";
     },
     [](const Json& json, Vector& v) {
         if (Memory memory = parse_memory(json); memory != v.memory) {
             v.output_memory = std::move(memory);
         }
     }},
    {"output_shape",
     [](const Vector& v) { return v.output_shape.value_or(v.shape) == v.shape ? "" : to_string(*v.output_shape); },
     [](const Json& json, Vector& v) { v.output_shape = parse_shape(json); }},
    {"pad_value", pad_value_json, read_pad_value},
    {"padded_shape", [](const Vector& v) { return v.extra_padding == Extent{} ? "" : to_string(v.padded_shape()); },
     read_padded_shape, false, true},
    {"params", [](const Vector& v) { return v.op == nullptr ? "" : params_json(v); },
     [](const Json& json, Vector& v) { v.params = parse_params(json, *v.op); }},
    {"scalar_types", scalar_types_json, read_scalar_types},
    {"seed", [](const Vector& v) { return v.seed == 0 ? "" : std::to_string(v.seed); },
     [](const Json& json, Vector& v) { v.seed = as_integer(json, "seed", 0, kMaxSeed); }},
    {"shape", [](const Vector& v) { return to_string(v.shape); },
     [](const Json& json, Vector& v) {
         v.shape = parse_shape(json);
         v.output_shape = v.output_shape == v.shape ? std::nullopt : v.output_shape;
     },
     true},
    {"stimulus", [](const Vector& v) { return v.stimulus == Stimulus{} ? "" : canonical_json(v.stimulus); },
     [](const Json& json, Vector& v) { v.stimulus = parse_stimulus(json); }},
    {"sub_core_grids", [](const Vector& v) { return v.sub_core_grids ? canonical_json(*v.sub_core_grids) : ""; },
     [](const Json& json, Vector& v) { v.sub_core_grids = parse_grid(json); }},
    {"tile",
     [](const Vector& v) {
         return v.tile == kUsualTile ? "" : to_string(Shape{{v.tile.height, v.tile.width}});
     },
     [](const Json& json, Vector& v) { v.tile = parse_extent(json, "tile", kTileSide); }},
});

constexpr auto kVectorKeyNames = [] {
    std::array<std::string_view, kVectorKeys.size()> names;
    std::ranges::transform(kVectorKeys, names.begin(), &VectorKeyRecord::name);
    return names;
}();
static_assert(std::ranges::is_sorted(kVectorKeyNames));

// Null for an op of the catalogue.
const UnaryOp* own_op_named_in(const Json& fields) {
    const Json* name = optional_key(fields, "op");
    const UnaryOp* known = name == nullptr ? nullptr : look_up_op(as_text(*name, "op"));
    if (name == nullptr || (known != nullptr && known->origin == Origin::kCatalogue)) {
        return nullptr;
    }
    std::vector<std::string> names;
    if (const Json* params = optional_key(fields, "params"); params != nullptr && params->is_object()) {
        for (const auto& item : params->items()) {
            names.push_back(item.key());
        }
    }
    return &stored_op(as_text(*name, "op"), std::move(names));
}

}  // namespace

std::string canonical_json(const Vector& vector) {
    constexpr std::size_t kUsualBytes = 256;
    std::string text;
    text.reserve(kUsualBytes);
    for (const VectorKeyRecord& key : kVectorKeys) {
        if (const std::string value = key.write(vector); !value.empty()) {
            text.append(text.empty() ? "{\"" : ",\"").append(key.name).append("\":").append(value);
        }
    }
    return text += '}';
}

Vector parse_vector(const Json& json, const VectorDefaults& defaults) {
    const Json& fields = json.is_object() && json.contains("vector") ? json["vector"] : json;
    expect_keys(fields, "vector", kVectorKeyNames);
    const UnaryOp* own = defaults.is_stored ? own_op_named_in(fields) : nullptr;
    Vector vector{.op = own != nullptr ? own : defaults.op, .seed = defaults.seed};
    if (vector.op != nullptr) {
        vector.params = vector.op->default_scalars();
    } else if (!defaults.op_is_optional || optional_key(fields, "params") != nullptr) {
        required_key(fields, "a vector", "op");
    }
    for (const bool waits : {false, true}) {
        for (const VectorKeyRecord& key : kVectorKeys) {
            const Json* value =
                key.required ? &required_key(fields, "a vector", key.name) : optional_key(fields, key.name);
            if (value != nullptr && key.waits == waits) {
                key.read(*value, vector);
            }
        }
    }
    return vector;
}

}  // namespace sweep
