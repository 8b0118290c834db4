#include "sweeps/suites/ops_file.h"

#include <fmt/format.h>

#include <algorithm>

#include <nlohmann/json.hpp>
#include "kernels/ops/own_ops.h"
#include "sweeps/json/json_input.h"
#include "sweeps/json/json_place.h"
#include "sweeps/vector/scalar_json.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

// Reads the value under `key`, if there is one, so that an error has its line.
template <typename Read>
void read_op_key(const Json& entry, const char* key, const Read& read) {
    if (const Json* value = optional_key(entry, key)) {
        blaming(*value, "", [&] { read(*value); });
    }
}

std::string as_function(const Json& json, std::string_view what) {
    const std::string& text = as_text(json, what);
    const std::size_t colon = text.find(':');
    if (!is_dotted_name(text.substr(0, colon)) ||
        (colon != std::string::npos && !is_dotted_name(text.substr(colon + 1)))) {
        throw InputError(fmt::format("{} must be a name in ttnn, or module:attribute, not {}", what, quote(text)));
    }
    return colon == std::string::npos && text.starts_with("ttnn.") ? text.substr(text.find('.') + 1) : text;
}

std::vector<std::string> param_names(const Json& params) {
    if (!params.is_object()) {
        throw InputError(
            fmt::format("params must give a list of values for each name, not {}", quote(dump_json(params))));
    }
    std::vector<std::string> names;
    for (const auto& item : params.items()) {
        if (item.key() == "memory_config" || item.key() == "output_tensor" || item.key() == "sub_core_grids") {
            throw InputError(fmt::format("{} is set by each vector, and cannot be a param", item.key()));
        }
        names.push_back(item.key());
    }
    return names;
}

// Every combination is swept, and the first value of each is its default.
void combine_params(const Json& params, UnaryOp& op) {
    constexpr std::size_t kMostCombinations = 256;
    std::vector<Scalars> all(1);
    for (std::size_t slot = 0; slot < op.scalars.size(); ++slot) {
        ScalarSpec& spec = op.scalars[slot];
        const Json& given = params.at(std::string(spec.name));
        const Json values = given.is_array() ? given : Json::array({given});
        if (values.empty() || values.size() * all.size() > kMostCombinations) {
            throw InputError(fmt::format("each param needs a value, and together they may have {} combinations; see {}",
                                         kMostCombinations, spec.name));
        }
        std::vector<Scalars> longer;
        for (const Json& value : values) {
            for (const Scalars& start : all) {
                longer.emplace_back(start).at(slot) = parse_scalar(value, spec);
            }
        }
        all = std::move(longer);
        spec.default_value = all.front().at(slot);
    }
    op.other_scalars.assign(all.begin() + 1, all.end());
}

OwnOp read_op(const Json& entry, const std::filesystem::path& path) {
    expect_keys(entry, "op", {"name", "function", "reference", "params", "dtypes", "inputs"});
    std::vector<std::string> params;
    read_op_key(entry, "params", [&](const Json& json) { params = param_names(json); });
    UnaryOp op = own_op(as_text(required_key(entry, "an op", "name"), "name"), params);
    OwnOp own{.file = path.string()};
    op.module_folder = lasting(std::filesystem::absolute(path).parent_path().lexically_normal().string());
    read_op_key(entry, "params", [&](const Json& json) { combine_params(json, op); });
    read_op_key(entry, "function", [&](const Json& json) { op.ttnn_name = lasting(as_function(json, "function")); });
    read_op_key(entry, "reference", [&](const Json& json) { own.reference = as_function(json, "reference"); });
    read_op_key(entry, "inputs", [&](const Json& json) { op.inputs = parse_range(json, "inputs"); });
    read_op_key(entry, "dtypes", [&](const Json& json) {
        op.dtypes.clear();
        for (const Json& name : as_array(json, "dtypes")) {
            if (const auto dtype = parse_enum<DType>(name, "dtype"); !op.takes(dtype)) {
                op.dtypes.push_back(dtype);
            }
        }
        if (op.dtypes.empty()) {
            throw InputError("dtypes is empty; leave it out to have them found");
        }
        own.has_dtypes = true;
    });
    own.op = &declare_op(std::move(op));
    return own;
}

}  // namespace

std::vector<OwnOp> read_ops_file(const std::filesystem::path& path) {
    constexpr std::size_t kMostBytes = std::size_t{1} << 20;
    std::vector<OwnOp> ops;
    read_json_file(path, kMostBytes, [&](const Json& json) {
        expect_keys(json, "ops file", {"ops"});
        for (const Json& entry : as_array(required_key(json, "a file of ops", "ops"), "ops")) {
            blaming(entry, fmt::format("op {}: ", ops.size() + 1), [&] { ops.push_back(read_op(entry, path)); });
        }
    });
    return ops;
}

}  // namespace sweep
