#include "sweeps/import/tt_metal_scalars.h"

#include <fmt/core.h>

#include <algorithm>

#include "kernels/ops/catalogue.h"
#include "sweeps/import/activation.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

// The newer results store a flag as a number, and so does the tracer of 2025.
bool is_switch(const Json& value) {
    return value.is_boolean() || value == 0 || value == 1;
}

TtMetalRecord::Names names_of_scalar(const UnaryOp& op, const ScalarSpec& spec) {
    // ATen calls hardtanh's bounds min_val and max_val; some of the sweeps call them min and max.
    TtMetalRecord::Names names{std::string(spec.name), std::string(spec.ttnn_name), std::string(spec.aten_name),
                               std::string(spec.name.substr(0, spec.name.rfind("_val")))};
    const auto is_usual = [](const ScalarSpec& one) { return !one.only_if_given(); };
    const auto usual = std::ranges::count_if(op.scalars, is_usual);
    if (is_usual(spec)) {
        names.push_back(fmt::format("arg{}", 1 + std::count_if(op.scalars.data(), &spec, is_usual)));
        if (usual == 1) {
            names.insert(names.end(), {"scalar", "value", "other", "input_tensor_b"});
        }
    } else if (spec.kind == ScalarKind::kFlag && usual == 0) {
        // Only the C++ call, which the tracer of 2025 saw, has it by position.
        names.emplace_back("arg1");
    } else if (spec.name == "rounding_mode") {
        names.emplace_back("round_mode");
    }
    return names;
}

// A sweep that was written by hand also has switches for its own script, such as `use_safe_nums`.
bool is_for_the_script(const std::string& name, const Json& value) {
    const auto takes_it = [&](const UnaryOp& op) {
        return std::ranges::count(op.scalars, name, &ScalarSpec::name) > 0;
    };
    const bool may_be_argument = name.starts_with("arg") || name.starts_with("output_") || name.ends_with("_mode") ||
                                 name.ends_with("activations") || std::ranges::any_of(catalogue(), takes_it);
    return !may_be_argument && (is_switch(value) || value.is_string());
}

void expect_nothing_left(const Json& rest, const TtMetalModule& module, ImportNotes& notes) {
    for (auto item = rest.begin(); item != rest.end(); ++item) {
        // None and an empty list of activations ask for nothing.
        if (item->empty()) {
            continue;
        }
        if (module.is_traced || !is_for_the_script(item.key(), *item)) {
            throw UnsupportedRecord(
                fmt::format("the argument {}, which {} does not take here", quote(item.key()), module.op->name));
        }
        notes.add_ignored_parameter(item.key());
    }
}

// A traced call passed no value, which is not always the same as passing the one that we sweep by default.
void add_unpassed(const TtMetalModule& module, const ScalarSpec& spec, Json& params) {
    if (!spec.optional && !spec.own_default) {
        throw UnsupportedRecord(fmt::format("no value for {}'s {}", module.op->name, spec.name));
    }
    if (module.is_verbatim || spec.own_default != spec.default_value) {
        params[std::string(spec.name)] = nullptr;
    }
}

}  // namespace

Json take_params(TtMetalRecord& record, const TtMetalModule& module, ImportNotes& notes) {
    const UnaryOp& op = *module.op;
    Json params = Json::object();
    std::vector<const ScalarSpec*> missing;
    for (const ScalarSpec& spec : op.scalars) {
        const TtMetalRecord::Names names = names_of_scalar(op, spec);
        // In a traced module, None also fills the place of an argument that only other calls have.
        if (const std::optional<Json> value = module.is_traced ? record.take(names) : record.take_or_none(names)) {
            const bool is_flag = spec.kind == ScalarKind::kFlag && value->is_number() && is_switch(*value);
            params[std::string(spec.name)] = is_flag ? Json(*value == 1) : *value;
        } else if (!spec.only_if_given()) {
            missing.push_back(&spec);
        }
    }
    for (const FixedArgument& fixed : op.fixed_arguments) {
        if (const std::optional<Json> value = record.take({std::string(fixed.name)})) {
            params[std::string(fixed.name)] = *value;
        }
    }
    expect_nothing_left(record.rest(), module, notes);
    for (const ScalarSpec* spec : missing) {
        if (module.is_traced) {
            add_unpassed(module, *spec, params);
        } else if (!spec->optional || params.empty()) {
            notes.add_default_scalar(op.name, spec->name);
        }
    }
    try {
        for (const ScalarSpec& spec : op.scalars) {
            if (const auto steps = params.find(spec.name);
                spec.kind == ScalarKind::kChain && steps != params.end() && steps->is_array()) {
                std::transform(steps->begin(), steps->end(), steps->begin(), chain_step_from_ttnn);
            }
        }
        parse_params(params, op);
    } catch (const InputError& error) {
        throw UnsupportedRecord(fmt::format("arguments that a vector of {} cannot hold", op.name), error.what());
    }
    return params;
}

}  // namespace sweep
