#include "sweeps/vector/ttnn_call.h"

#include <fmt/core.h>

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include "kernels/ops/chain.h"
#include "kernels/ops/stored_values.h"
#include "sweeps/vector/scalar_json.h"

namespace sweep {
namespace {

Json ttnn_name(std::string_view name) {
    return {{"name", name}};
}

Json steps_expression(const std::vector<ChainStep>& steps) {
    Json list = Json::array();
    for (const ChainStep& step : steps) {
        Json arguments(step.arguments);
        arguments.insert(arguments.begin(), ttnn_name(fmt::format("UnaryOpType.{}", step.type)));
        list.push_back({{"function", "UnaryWithParam"}, {"arguments", std::move(arguments)}});
    }
    return list;
}

Json scalar_expression(const Vector& vector, std::size_t slot) {
    const UnaryOp& op = *vector.op;
    const ScalarSpec& spec = op.scalars[slot];
    const double value = vector.params.at(slot);
    if (spec.kind == ScalarKind::kChain) {
        return steps_expression(stored_value(value).steps);
    }
    if (!spec.ttnn_enum.empty()) {
        return ttnn_name(fmt::format("{}.{}", spec.ttnn_enum, spec.members.at(static_cast<std::size_t>(value))));
    }
    if (spec.kind != ScalarKind::kNumber) {
        return parse_json(scalar_json(value, spec));
    }
    const bool whole = op.sent_type(slot, vector.dtype, vector.params, vector.scalar_types) == ScalarType::kInt;
    return whole ? Json(static_cast<std::int64_t>(value)) : Json(value);
}

struct Argument {
    // Empty for one that is passed by position.
    std::string_view keyword;
    Json value;
};

enum class Library : std::uint8_t { kAten, kTtnn };

std::vector<Argument> scalar_arguments(const Vector& vector, Library library) {
    const UnaryOp& op = *vector.op;
    std::vector<Argument> all;
    for (std::size_t slot = 0; slot < op.scalars.size(); ++slot) {
        if (const ScalarSpec& spec = op.scalars[slot]; !std::isnan(vector.params.at(slot))) {
            const std::string_view own_name = library == Library::kAten ? spec.aten_name : spec.ttnn_name;
            const std::string_view keyword = own_name.empty() ? spec.name : own_name;
            all.push_back(
                {spec.positional && library == Library::kTtnn ? "" : keyword, scalar_expression(vector, slot)});
        }
    }
    return all;
}

Json ttnn_call(const char* function, Json arguments) {
    return {{"function", function}, {"arguments", std::move(arguments)}};
}

Json ranges_call(const Grid& grid) {
    Json ranges = Json::array();
    for (const auto& [start, end] : grid.ranges) {
        ranges.push_back(ttnn_call("CoreRange", Json::array({ttnn_call("CoreCoord", {start.x, start.y}),
                                                             ttnn_call("CoreCoord", {end.x, end.y})})));
    }
    return ttnn_call("CoreRangeSet", Json::array({ranges}));
}

std::optional<ChainStep> activation_in(const Vector& vector) {
    return vector.fused == Fusion::kNone ? std::nullopt : activation_of(*vector.op, vector.params);
}

// "tensor", or "gradient, tensor".
std::string operand_names(const Vector& vector, std::string_view input) {
    std::vector<std::string_view> names;
    for (const Operand& operand : vector.operands()) {
        names.push_back(operand.role == Operand::Role::kInput ? input : name_of(operand.role));
    }
    return fmt::format("{}", fmt::join(names, ", "));
}

std::string called_function(const Vector& vector) {
    return activation_in(vector) ? "ttnn.add" : python_function(*vector.op);
}

std::vector<Argument> ttnn_arguments(const Vector& vector) {
    std::vector<Argument> all = scalar_arguments(vector, Library::kTtnn);
    if (const std::optional<ChainStep> step = activation_in(vector)) {
        all = {{vector.fused == Fusion::kOutput ? "activations" : "input_tensor_a_activations",
                steps_expression({*step})}};
    }
    if (vector.op->conversion != Conversion::kNone) {
        all.insert(all.begin(), Argument{"", ttnn_name(name_of(vector.result_dtype()))});
    }
    if (vector.sub_core_grids) {
        all.push_back({"sub_core_grids", ranges_call(*vector.sub_core_grids)});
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
    std::string arguments = arguments_text(scalar_arguments(vector, Library::kAten), brief_text);
    for (const FixedArgument& fixed : op.fixed_arguments) {
        arguments += fmt::format(", {}={}", fixed.name, fixed.json);
    }
    return fmt::format("{}(x{}) -> ", *name, arguments);
}

Json grid_call(const Sharding& sharding) {
    if (sharding.shard_shape) {
        return ranges_call(sharding.grid);
    }
    const CoreRange bounds = sharding.grid.bounds();
    return {{"function", "CoreGrid"}, {"keywords", {{"y", bounds.rows()}, {"x", bounds.columns()}}}};
}

// For what the helper cannot say: ND shards, shards in DRAM, and tiles of another size.
Json spelt_out_config(const Placement& placement) {
    const Sharding& sharding = placement.sharding();
    const Json buffer = ttnn_name(fmt::format("BufferType.{}", name_of(placement.memory.buffer)));
    const Json orientation = ttnn_name(fmt::format("ShardOrientation.{}", name_of(sharding.orientation)));
    const Json grid = ranges_call(sharding.grid);
    if (placement.is_nd()) {
        const Json shard = ttnn_call("Shape", Json::array({sharding.nd_shard_shape}));
        return ttnn_call("MemoryConfig",
                         Json::array({buffer, ttnn_call("NdShardSpec", Json::array({shard, grid, orientation}))}));
    }
    const Json shard{placement.shard.height, placement.shard.width};
    return ttnn_call("MemoryConfig",
                     Json::array({ttnn_name(fmt::format("TensorMemoryLayout.{}_SHARDED", name_of(sharding.strategy))),
                                  buffer, ttnn_call("ShardSpec", Json::array({grid, shard, orientation}))}));
}

bool helper_can_say(const Placement& placement) {
    return !placement.is_sharded() ||
           (!placement.is_nd() && placement.memory.buffer == Buffer::kL1 && placement.tile == kUsualTile);
}

}  // namespace

Json op_call(const Vector& vector) {
    Json call{{"function", activation_in(vector) ? "add" : vector.op->function()}, {"keywords", Json::object()}};
    if (vector.op->is_gradient()) {
        call["output_keyword"] = vector.op->output_keyword;
    }
    if (!vector.op->module_folder.empty()) {
        call["folder"] = vector.op->module_folder;
    }
    for (auto& [keyword, value] : ttnn_arguments(vector)) {
        if (keyword.empty()) {
            call["arguments"].push_back(std::move(value));
        } else {
            call["keywords"][std::string(keyword)] = std::move(value);
        }
    }
    return call;
}

WorkerLevel worker_level_for(const Vector& vector) {
    const auto needs_operands = [](const Vector& call) {
        return call.operands().size() > 1 || call.has_own_padding() || call.shape.elements() == 0;
    };
    if (needs_operands(vector) || std::ranges::any_of(vector.after, needs_operands)) {
        return WorkerLevel::kOperands;
    }
    const auto is_plain_number = [](const Argument& argument) {
        return !argument.keyword.empty() && argument.value.is_number();
    };
    const bool fits = vector.op->origin == Origin::kCatalogue && !is_unsigned(vector.dtype) &&
                      vector.tile == kUsualTile && vector.working_dtype() == vector.dtype &&
                      vector.output == OutputMode::kNew && vector.after.empty() &&
                      helper_can_say(vector.input_placement()) && helper_can_say(vector.output_placement()) &&
                      std::ranges::all_of(ttnn_arguments(vector), is_plain_number);
    return fits ? WorkerLevel::kProtocol1 : WorkerLevel::kForms;
}

Json tile_call(const Vector& vector) {
    return vector.tile == kUsualTile ? Json()
                                     : ttnn_call("Tile", Json::array({{vector.tile.height, vector.tile.width}}));
}

Json memory_config_call(const Placement& placement) {
    const Memory& memory = placement.memory;
    if (!memory.sharding) {
        return ttnn_name(fmt::format("{}_MEMORY_CONFIG", name_of(memory.buffer)));
    }
    if (!helper_can_say(placement)) {
        return spelt_out_config(placement);
    }
    const Sharding& sharding = *memory.sharding;
    std::vector<std::int64_t> dims = placement.shape.dims;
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

std::string python_function(const UnaryOp& op) {
    std::string function(op.function());
    const std::size_t colon = function.find(':');
    return colon == std::string::npos ? "ttnn." + function : function.replace(colon, 1, ".");
}

std::string python_op_call(const Vector& vector, std::string_view tensor, std::string_view output) {
    return fmt::format("{}({}{}, {})", called_function(vector), operand_names(vector, tensor),
                       arguments_text(ttnn_arguments(vector), python_text), output);
}

std::string describe_lowering(const Vector& vector) {
    const std::string function = called_function(vector);
    const std::string_view dtype = name_of(vector.dtype);
    if (!vector.op->takes(vector.dtype)) {
        return fmt::format("{}nothing: {} does not take {}, and the input is never cast", aten_call(vector), function,
                           dtype);
    }
    const std::string out =
        vector.result_dtype() != vector.dtype ? fmt::format("{} out", name_of(vector.result_dtype())) : "out";
    return fmt::format("{}{}({}{}), {} in and {}", aten_call(vector), function, operand_names(vector, "x"),
                       arguments_text(ttnn_arguments(vector), brief_text), dtype, out);
}

}  // namespace sweep
