#include "sweeps/import/activation.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "kernels/ops/catalogue.h"
#include "kernels/ops/chain.h"
#include "kernels/ops/stored_values.h"
#include "sweeps/import/import_notes.h"
#include "sweeps/import/python_literal.h"
#include "sweeps/import/ttnn_objects.h"

namespace sweep {
namespace {

// "UnaryWithParam(op_type=UnaryOpType::LEAKY_RELU, params=[0.1])" as ["UnaryOpType::LEAKY_RELU", 0.1].
Json items_of_activation(const Json& json) {
    if (json.is_array() && !json.empty()) {
        return json;
    }
    const Json plain = plain_value(json);
    const std::string& text = as_text(plain, "an activation");
    const std::size_t type = text.find("op_type=");
    if (type == std::string::npos) {
        return Json::array({text});
    }
    const std::size_t list = text.find('[');
    Json items =
        list == std::string::npos ? Json::array() : parse_python_literal(text.substr(list, text.find(']') + 1 - list));
    items.insert(items.begin(), text.substr(type, text.find_first_of(",)", type) - type));
    return items;
}

NamedStep named_step(const Json& json) {
    const Json items = items_of_activation(json);
    NamedStep named{enum_name(plain_value(items[0]), "an activation")};
    for (std::size_t index = 1; index < items.size(); ++index) {
        const Json& item = items[index];
        named.scalars.push_back(item.is_boolean() ? static_cast<double>(item.get<bool>())
                                                  : as_number(item, "an activation's parameter"));
    }
    return named;
}

ChainStep step_of(const NamedStep& step) {
    return stored_value(store_chain({step})).steps.front();
}

Activation activation_named(const NamedStep& named) {
    ChainStep step = step_of({named.name});
    Activation activation{&find_op(step.op)};
    const std::vector<ScalarSpec>& specs = activation.op->scalars;
    if (!named.scalars.empty() && named.scalars != step.arguments) {
        // GELU's one number, like that of its kin, asks for the approximation.
        const auto flag = std::ranges::find(specs, ScalarKind::kFlag, &ScalarSpec::kind);
        if (flag != specs.end() && step.arguments == std::vector{0.0} && named.scalars == std::vector{1.0}) {
            activation.params[std::string(flag->name)] = true;
        } else {
            step = step_of(named);
        }
    }
    for (std::size_t slot = 0; slot < specs.size(); ++slot) {
        if (!std::isnan(step.scalars.at(slot))) {
            activation.params[std::string(specs[slot].name)] = step.arguments.at(slot);
        }
    }
    return activation;
}

}  // namespace

Activation parse_activation(const Json& json) {
    const NamedStep named = named_step(json);
    try {
        return activation_named(named);
    } catch (const InputError&) {
        const std::string numbers = named.scalars.empty() ? "" : fmt::format("({})", fmt::join(named.scalars, ", "));
        throw UnsupportedRecord(
            fmt::format("the activation {}, which no vector can fuse", quote(named.name + numbers)));
    }
}

Json chain_step_from_ttnn(const Json& json) {
    const NamedStep named = named_step(json);
    // A vector leaves out the numbers that only ask for the accurate form.
    Json step = named.scalars == step_of({named.name}).arguments ? Json::array() : Json(named.scalars);
    step.insert(step.begin(), named.name);
    return step;
}

}  // namespace sweep
