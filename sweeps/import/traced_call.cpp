#include "sweeps/import/traced_call.h"

#include <fmt/core.h>

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "shard_spec/error.h"
#include "sweeps/import/activation.h"
#include "sweeps/import/tt_metal_parameters.h"
#include "sweeps/import/ttnn_objects.h"

namespace sweep {
namespace {

// The first of these names that holds a tensor, or else an empty one.
std::string tensor_among(const Json& arguments, std::initializer_list<const char*> names) {
    for (const char* name : names) {
        if (const Json* value = optional_key(arguments, name); value != nullptr && value->contains("original_shape")) {
            return name;
        }
    }
    return {};
}

Json field_of(const Json& object, const char* key) {
    const Json* value = optional_key(object, key);
    return value != nullptr ? *value : Json();
}

Json returned_tensor(const PythonCall& call) {
    return call.result.is_array() && call.result.size() == 1 ? call.result[0] : call.result;
}

// A config such as L1_WIDTH_SHARDED_MEMORY_CONFIG leaves the shards to the op, and its result shows what it chose.
void complete_output_memory(Json& arguments, const Json& result) {
    const Json asked = field_of(arguments, "memory_config");
    const auto lacks = [&](const char* key) { return plain_value(field_of(asked, key)).is_null(); };
    const bool is_sharded = dump_json(field_of(asked, "memory_layout")).ends_with("_SHARDED\"");
    if (is_sharded && lacks("shard_spec") && lacks("nd_shard_spec") && result.contains("memory_config")) {
        arguments["memory_config"] = result["memory_config"];
    }
}

// f(grad, input, ...) becomes f(input, ..., grad_tensor=grad).
Json with_input_first(const Json& arguments) {
    Json moved = arguments;
    for (int position = 0; arguments.contains(fmt::format("arg{}", position)); ++position) {
        const std::string name = fmt::format("arg{}", position);
        moved[position == 0 ? "grad_tensor" : fmt::format("arg{}", position - 1)] = arguments[name];
        moved.erase(name);
    }
    if (const Json* output = optional_key(arguments, "input_grad")) {
        moved["output_tensor"] = *output;
        moved.erase("input_grad");
    }
    return moved;
}

CallPart whole_call(const PythonCall& call) {
    CallPart part{find_traced_function(call.function), call.arguments};
    part.module.is_verbatim = call.is_verbatim;
    const bool is_gradient = part.module.op != nullptr && part.module.op->is_gradient();
    part.operand = tensor_among(call.arguments, {is_gradient ? "arg1" : "arg0", "input_tensor", "input_tensor_a"});
    if (is_gradient) {
        part.arguments = with_input_first(call.arguments);
    }
    if (optional_key(call.arguments, "activation") != nullptr) {
        part.obstacle = "an activation of an op that is not element-wise";
    }
    complete_output_memory(part.arguments, returned_tensor(call));
    return part;
}

// The two-tensor op is not ours to judge, so only the place of its output is kept of it.
Json arguments_of_fused(const PythonCall& call, const std::string& tensor, bool is_first) {
    Json arguments{{"arg0", call.arguments[tensor]}, {"sub_core_grids", field_of(call.arguments, "sub_core_grids")}};
    if (call.function.ends_with('_') || field_of(call.arguments, "inplace") == true) {
        arguments["inplace"] = is_first;
        return arguments;
    }
    const Json given = field_of(call.arguments, "output_tensor");
    const Json output = given.is_null() ? returned_tensor(call) : given;
    if (output.is_null()) {
        arguments["memory_config"] = field_of(call.arguments, "memory_config");
    } else if (field_of(output, "original_shape") == call.arguments[tensor]["original_shape"]) {
        arguments["memory_config"] = field_of(output, "memory_config");
        arguments["output_tensor"] = given;
    }
    return arguments;
}

CallPart fused_part(const Json& activation, Json arguments, std::string operand) {
    CallPart part{.module = {.is_traced = true}, .arguments = std::move(arguments), .operand = std::move(operand)};
    try {
        const Activation parsed = parse_activation(activation);
        part.module.op = parsed.op;
        part.arguments.update(parsed.params);
    } catch (const InputError& error) {
        part.obstacle = error.what();
    }
    return part;
}

}  // namespace

Vector CallPart::vector(ImportNotes& notes) const {
    if (!obstacle.empty() || module.op == nullptr) {
        throw UnsupportedRecord(obstacle.empty() ? "an op that `sweep list` does not show" : obstacle);
    }
    return vector_from_tt_metal(arguments, module, notes);
}

std::vector<CallPart> parts_of_call(const PythonCall& call) {
    const std::string first = tensor_among(call.arguments, {"arg0", "input_tensor_a"});
    const std::string second = tensor_among(call.arguments, {"arg1", "input_tensor_b"});
    std::vector<CallPart> parts;
    const auto add = [&](const char* keyword, const std::string& tensor, bool is_on_input) {
        const Json* activations = optional_key(call.arguments, keyword);
        if (activations == nullptr || !activations->is_array() || first.empty() || second.empty()) {
            return;
        }
        Json arguments = arguments_of_fused(call, tensor, tensor == first);
        arguments["fused"] = is_on_input ? "input" : "output";
        std::string operand = is_on_input ? tensor : "";
        for (const Json& activation : *activations) {
            parts.push_back(fused_part(activation, arguments, std::exchange(operand, "")));
        }
    };
    add("input_tensor_a_activations", first, true);
    add("input_tensor_b_activations", second, true);
    // The output has the shape of the tensor that is not broadcast.
    const bool is_like_second = !second.empty() && !first.empty() &&
                                call.arguments[first]["original_shape"] != call.arguments[second]["original_shape"] &&
                                field_of(call.result, "original_shape") == call.arguments[second]["original_shape"];
    add("activations", is_like_second ? second : first, false);
    return parts.empty() ? std::vector{whole_call(call)} : parts;
}

PythonCall parse_trace_params(const Json& file) {
    constexpr std::string_view kWhat = "a file of --trace-params";
    PythonCall call{as_text(required_key(file, kWhat, "operation_name"), "operation_name"), field_of(file, "kwargs"),
                    field_of(file, "return_value")};
    if (!call.arguments.is_null() && !call.arguments.is_object()) {
        throw InputError("kwargs must be an object, not " + quote(dump_json(call.arguments)));
    }
    constexpr std::int64_t kMostArguments = 1000;
    for (const Json& argument : as_array(required_key(file, kWhat, "args"), "args")) {
        const auto position =
            as_integer(required_key(argument, "an argument", "position"), "position", 0, kMostArguments);
        call.arguments[fmt::format("arg{}", position)] = field_of(argument, "value");
    }
    return call;
}

}  // namespace sweep
