#include "sweeps/vector/ttnn_call.h"

#include <fmt/core.h>

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include "kernels/ops/stored_values.h"
#include "sweeps/vector/scalar_json.h"

namespace sweep {
namespace {

Json ttnn_name(std::string_view name) {
    return {{"name", name}};
}

Json chain_expression(const StoredValue& chain) {
    Json steps = Json::array();
    for (const ChainStep& step : chain.steps) {
        Json arguments(step.arguments);
        arguments.insert(arguments.begin(), ttnn_name(fmt::format("UnaryOpType.{}", step.type)));
        steps.push_back({{"function", "UnaryWithParam"}, {"arguments", std::move(arguments)}});
    }
    return steps;
}

Json scalar_expression(const UnaryOp& op, const Scalars& scalars, std::size_t slot, DType dtype) {
    const ScalarSpec& spec = op.scalars[slot];
    const double value = scalars.at(slot);
    if (spec.kind == ScalarKind::kChain) {
        return chain_expression(stored_value(value));
    }
    if (!spec.ttnn_enum.empty()) {
        return ttnn_name(fmt::format("{}.{}", spec.ttnn_enum, spec.members.at(static_cast<std::size_t>(value))));
    }
    if (spec.kind != ScalarKind::kNumber) {
        return parse_json(scalar_json(value, spec));
    }
    // Given a float, an op casts a tensor of integers to float32. An op that ignores its input, as fill does, cuts the
    // float itself, and that is worth testing.
    const bool cuts_itself = dtype == DType::kInt32 && op.knees == nullptr && op.int_reference == nullptr;
    const bool whole = spec.integer || (is_integer(dtype) && op.takes(dtype) && !cuts_itself);
    return whole ? Json(static_cast<std::int64_t>(op.in_effect(scalars, dtype).at(slot))) : Json(value);
}

struct Argument {
    // Empty for one that is passed by position.
    std::string_view keyword;
    Json value;
};

enum class Library : std::uint8_t { kAten, kTtnn };

std::vector<Argument> scalar_arguments(const UnaryOp& op, const Scalars& scalars, DType dtype, Library library) {
    std::vector<Argument> all;
    for (std::size_t slot = 0; slot < op.scalars.size(); ++slot) {
        if (const ScalarSpec& spec = op.scalars[slot]; !std::isnan(scalars.at(slot))) {
            const std::string_view own_name = library == Library::kAten ? spec.aten_name : spec.ttnn_name;
            const std::string_view keyword = own_name.empty() ? spec.name : own_name;
            all.push_back({spec.positional && library == Library::kTtnn ? "" : keyword,
                           scalar_expression(op, scalars, slot, dtype)});
        }
    }
    return all;
}

std::vector<Argument> ttnn_arguments(const Vector& vector) {
    std::vector<Argument> all = scalar_arguments(*vector.op, vector.params, vector.dtype, Library::kTtnn);
    if (vector.op->conversion != Conversion::kNone) {
        all.insert(all.begin(), Argument{"", ttnn_name(name_of(vector.result_dtype()))});
    }
    return all;
}

// ", 2.0, rounding_mode=\"floor\""
std::string arguments_text(const std::vector<Argument>& arguments, std::string (*text_of)(const Json&)) {
    std::string text;
    for (const auto& [keyword, value] : arguments) {
        text += fmt::format(", {}{}{}", keyword, keyword.empty() ? "" : "=", text_of(value));
    }
    return text;
}

std::string brief_text(const Json& value) {
    return value.is_number_float() ? fmt::to_string(value.get<double>()) : python_text(value);
}

// Empty for an op that ATen lacks, and for TT-NN's own modes.
std::string aten_call(const Vector& vector) {
    const UnaryOp& op = *vector.op;
    const auto name =
        std::ranges::find_if(op.aliases, [](std::string_view alias) { return alias.starts_with("aten."); });
    if (name == op.aliases.end()) {
        return {};
    }
    for (std::size_t slot = 0; slot < op.scalars.size(); ++slot) {
        if (op.scalars[slot].only_if_given() && !std::isnan(vector.params.at(slot))) {
            return {};
        }
    }
    std::string arguments =
        arguments_text(scalar_arguments(op, vector.params, vector.dtype, Library::kAten), brief_text);
    for (const FixedArgument& fixed : op.fixed_arguments) {
        arguments += fmt::format(", {}={}", fixed.name, fixed.json);
    }
    return fmt::format("{}(x{}) -> ", *name, arguments);
}

Json grid_call(const Sharding& sharding) {
    const auto call = [](const char* function, Json arguments) {
        return Json{{"function", function}, {"arguments", std::move(arguments)}};
    };
    if (!sharding.shard_shape) {
        const CoreRange bounds = sharding.grid.bounds();
        return {{"function", "CoreGrid"}, {"keywords", {{"y", bounds.rows()}, {"x", bounds.columns()}}}};
    }
    Json ranges = Json::array();
    for (const auto& [start, end] : sharding.grid.ranges) {
        ranges.push_back(
            call("CoreRange", Json::array({call("CoreCoord", {start.x, start.y}), call("CoreCoord", {end.x, end.y})})));
    }
    return call("CoreRangeSet", Json::array({ranges}));
}

}  // namespace

Json op_call(const Vector& vector) {
    Json call{{"function", vector.op->function()}, {"keywords", Json::object()}};
    for (auto& [keyword, value] : ttnn_arguments(vector)) {
        if (keyword.empty()) {
            call["arguments"].push_back(std::move(value));
        } else {
            call["keywords"][std::string(keyword)] = std::move(value);
        }
    }
    return call;
}

bool needs_expressions(const Vector& vector) {
    return std::ranges::any_of(ttnn_arguments(vector), [](const Argument& argument) {
        return argument.keyword.empty() || !argument.value.is_number();
    });
}

Json memory_config_call(const Memory& memory, const Shape& shape) {
    if (!memory.sharding) {
        return ttnn_name(fmt::format("{}_MEMORY_CONFIG", name_of(memory.buffer)));
    }
    const Sharding& sharding = *memory.sharding;
    std::vector<std::int64_t> dims = shape.dims;
    if (const std::optional<Extent>& shard = sharding.shard_shape) {
        // The helper takes a shard as a tensor's last two dimensions, and swaps them for COL_MAJOR.
        dims = sharding.orientation == Orientation::kRowMajor ? std::vector{shard->height, shard->width}
                                                              : std::vector{shard->width, shard->height};
    }
    return {{"function", "create_sharded_memory_config_"},
            {"keywords",
             {{"shape", dims},
              {"core_grid", grid_call(sharding)},
              {"strategy", ttnn_name(fmt::format("ShardStrategy.{}", name_of(sharding.strategy)))},
              {"orientation", ttnn_name(fmt::format("ShardOrientation.{}", name_of(sharding.orientation)))},
              {"use_height_and_width_as_shard_shape", sharding.shard_shape || sharding.hw_as_shard_shape},
              {"tile_layout", sharding.tile_layout}}}};
}

std::string python_text(const Json& expression) {
    if (expression.is_boolean()) {
        return expression.get<bool>() ? "True" : "False";
    }
    if (!expression.is_structured()) {
        return expression.is_null() ? "None" : dump_json(expression);
    }
    if (expression.contains("name")) {
        return "ttnn." + expression["name"].get<std::string>();
    }
    std::vector<std::string> parts;
    for (const Json& argument : expression.is_array() ? expression : expression.value("arguments", Json::array())) {
        parts.push_back(python_text(argument));
    }
    if (expression.is_array()) {
        return fmt::format("[{}]", fmt::join(parts, ", "));
    }
    const Json named = expression.value("keywords", Json::object());
    for (const auto& item : named.items()) {
        parts.push_back(item.key() + "=" + python_text(item.value()));
    }
    constexpr std::size_t kMostOnOneLine = 3;
    const std::string function = expression["function"];
    return parts.size() <= kMostOnOneLine ? fmt::format("ttnn.{}({})", function, fmt::join(parts, ", "))
                                          : fmt::format("ttnn.{}(\n    {},\n)", function, fmt::join(parts, ",\n    "));
}

std::string python_op_call(const Vector& vector, std::string_view tensor, std::string_view config) {
    return fmt::format("ttnn.{}({}{}, memory_config={})", vector.op->function(), tensor,
                       arguments_text(ttnn_arguments(vector), python_text), config);
}

std::string describe_lowering(const Vector& vector) {
    const std::string_view function = vector.op->function();
    const std::string_view dtype = name_of(vector.dtype);
    if (!vector.op->takes(vector.dtype)) {
        return fmt::format("{}nothing: ttnn.{} does not take {}, and the input is never cast", aten_call(vector),
                           function, dtype);
    }
    const std::string out = vector.output_dtype ? fmt::format("{} out", name_of(*vector.output_dtype)) : "out";
    return fmt::format("{}ttnn.{}(x{}), {} in and {}", aten_call(vector), function,
                       arguments_text(ttnn_arguments(vector), brief_text), dtype, out);
}

}  // namespace sweep
