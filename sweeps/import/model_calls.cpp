#include "sweeps/import/model_calls.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "sweeps/import/import_notes.h"
#include "sweeps/import/python_literal.h"

namespace sweep {
namespace {

std::string replaced(std::string_view text, std::string_view old, std::string_view with) {
    std::string result;
    for (std::size_t at = 0; (at = text.find(old)) != std::string_view::npos; text.remove_prefix(at + old.size())) {
        result.append(text.substr(0, at)).append(with);
    }
    return result.append(text);
}

// The tracer of 2025 kept an argument as text if it held a range of cores, which it printed as "{...} - {...}".
Json parsed_argument(const Json& item) {
    const Json* unparsed = optional_key(item, "UnparsedElement");
    if (unparsed == nullptr) {
        return item;
    }
    std::string text = as_text(required_key(*unparsed, "UnparsedElement", "element_info"), "element_info");
    text = replaced(replaced(replaced(text, "} - {", "}, {"), "\"grid\":{[", "\"grid\":[["), "}]},\"", "}]],\"");
    try {
        return parse_json(text);
    } catch (const InputError&) {
        throw UnsupportedRecord("an argument that the tracer could not parse");
    }
}

}  // namespace

void for_each_traced_call(const std::filesystem::path& path,
                          const std::function<void(const Json&, std::string_view function, std::size_t line)>& take) {
    // A configuration lists every run that made the call.
    constexpr std::size_t kMaxConfigurationBytes = std::size_t{32} << 20;
    const auto take_record = [&](const Json& record, const RecordPlace& place) {
        if (place.keys[0] == "operations" && place.keys[2] == "configurations") {
            take(record, place.keys[1], place.line);
        }
    };
    const Json outline = read_json_records(path, take_record, {.depth = 4, .max_record_bytes = kMaxConfigurationBytes});
    const Json* operations = optional_key(outline, "operations");
    if (operations == nullptr || !operations->is_object()) {
        throw InputError(path.string() + ": a trace needs 'operations', an object with a key for each function");
    }
    for (auto operation = operations->begin(); operation != operations->end(); ++operation) {
        const Json* list = optional_key(*operation, "configurations");
        expect_records(list != nullptr ? *list : Json(), path, "'configurations' of " + quote(operation.key()));
    }
}

Json arguments_of_traced_call(const Json& configuration) {
    const Json& given =
        configuration.is_array() ? configuration : required_key(configuration, "a configuration", "arguments");
    if (given.is_object()) {
        return given;
    }
    // The tracer of 2025 saw the C++ call: a list with an object for each argument, all of them positional.
    Json arguments = Json::object();
    for (const Json& item : as_array(given, "arguments")) {
        const Json argument = parsed_argument(item);
        if (!argument.is_object() || argument.size() != 1) {
            throw InputError("an argument must be like {\"arg0\": ...}, not " + quote(dump_json(argument)));
        }
        const Json& value = argument.front();
        arguments[value.contains("MemoryConfig") ? "memory_config" : argument.begin().key()] = value;
    }
    return arguments;
}

Json arguments_of_listed_call(const Json& entry) {
    const Json* attributes = optional_key(entry, "Attributes");
    Json values = Json::array();
    if (attributes != nullptr && !as_text(*attributes, "Attributes").empty()) {
        // Each "Tensor[(2, 3)]" becomes the literal {'original_shape': (2, 3)}.
        const std::string text = replaced(as_text(*attributes, "Attributes"), "Tensor[", "{'original_shape': ");
        try {
            values = parse_python_literal("(" + replaced(text, ")]", ")}") + ")");
        } catch (const InputError&) {
            throw UnsupportedRecord("arguments that are not plain data", quote(as_text(*attributes, "Attributes")));
        }
    } else {
        const Json sizes = parse_python_literal(as_text(required_key(entry, "a call", "Input Size"), "Input Size"));
        for (const Json& size : as_array(sizes, "Input Size")) {
            values.push_back({{"original_shape", size}});
        }
    }
    Json arguments = Json::object();
    for (std::size_t position = 0; position < values.size(); ++position) {
        arguments[fmt::format("arg{}", position)] = values[position];
    }
    return arguments;
}

}  // namespace sweep
