#include "sweeps/vector/ttnn_call.h"

#include <fmt/core.h>

#include <fmt/format.h>
#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

namespace sweep {
namespace {

struct Keyword {
    std::string_view name;
    double value;
    // Python is given an int, and `value` is whole.
    bool integer;

    Json json() const { return integer ? Json(static_cast<std::int64_t>(value)) : Json(value); }
};

std::string keywords_text(const std::vector<Keyword>& keywords) {
    std::string text;
    for (const Keyword& keyword : keywords) {
        text += fmt::format(", {}={}", keyword.name, keyword.value);
    }
    return text;
}

std::vector<Keyword> keywords(const UnaryOp& op, const Scalars& scalars, DType dtype,
                              std::string_view ScalarSpec::*other_name) {
    // The scalars of an op with knees are bounds. Given a float for one, clamp casts an int32 tensor to float32.
    const bool whole_bounds = is_integer(dtype) && op.takes(dtype) && op.knees != nullptr;
    using Int = std::numeric_limits<std::int32_t>;
    std::vector<Keyword> all;
    for (std::size_t i = 0; i < op.scalars.size(); ++i) {
        const ScalarSpec& spec = op.scalars[i];
        double value = scalars.at(i);
        if (std::isnan(value)) {
            continue;
        }
        if (whole_bounds) {
            value = static_cast<std::int32_t>(std::clamp<double>(static_cast<float>(value), Int::min(), Int::max()));
        }
        all.push_back({(spec.*other_name).empty() ? spec.name : spec.*other_name, value, spec.integer || whole_bounds});
    }
    return all;
}

// Empty for an op that ATen lacks.
std::string aten_call(const UnaryOp& op, const Scalars& scalars, DType dtype) {
    const auto name =
        std::ranges::find_if(op.aliases, [](std::string_view alias) { return alias.starts_with("aten."); });
    if (name == op.aliases.end()) {
        return {};
    }
    std::string arguments = keywords_text(keywords(op, scalars, dtype, &ScalarSpec::aten_name));
    for (const FixedArgument& fixed : op.fixed_arguments) {
        arguments += fmt::format(", {}={}", fixed.name, fixed.json);
    }
    return fmt::format("{}(x{}) -> ", *name, arguments);
}

std::vector<Keyword> ttnn_keywords(const UnaryOp& op, const Scalars& scalars, DType dtype) {
    return keywords(op, scalars, dtype, &ScalarSpec::ttnn_name);
}

Json ttnn_name(std::string_view name) {
    return {{"name", name}};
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
    Json scalars = Json::object();
    for (const Keyword& keyword : ttnn_keywords(*vector.op, vector.params, vector.dtype)) {
        scalars[std::string(keyword.name)] = keyword.json();
    }
    return {{"function", vector.op->function()}, {"keywords", std::move(scalars)}};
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
        return dump_json(expression);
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
    std::string scalars;
    for (const Keyword& keyword : ttnn_keywords(*vector.op, vector.params, vector.dtype)) {
        scalars += fmt::format("{}={}, ", keyword.name, python_text(keyword.json()));
    }
    return fmt::format("ttnn.{}({}, {}memory_config={})", vector.op->function(), tensor, scalars, config);
}

std::string describe_lowering(const UnaryOp& op, const Scalars& scalars, DType dtype) {
    const std::string_view function = op.function();
    if (!op.takes(dtype)) {
        return fmt::format("{}nothing: ttnn.{} does not take {}, and the input is never cast",
                           aten_call(op, scalars, dtype), function, name_of(dtype));
    }
    return fmt::format("{}ttnn.{}(x{}), {} in and out", aten_call(op, scalars, dtype), function,
                       keywords_text(ttnn_keywords(op, scalars, dtype)), name_of(dtype));
}

}  // namespace sweep
