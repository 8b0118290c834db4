#include "kernels/lowering.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace sweep {
namespace {

std::string keywords(const UnaryOp& op, const Scalars& scalars, std::string_view ScalarSpec::*other_name) {
    std::string text;
    for (std::size_t i = 0; i < op.scalars.size(); ++i) {
        const ScalarSpec& spec = op.scalars[i];
        if (!std::isnan(scalars.at(i))) {
            text += fmt::format(", {}={}", (spec.*other_name).empty() ? spec.name : spec.*other_name, scalars.at(i));
        }
    }
    return text;
}

// Empty for an op that ATen lacks.
std::string aten_call(const UnaryOp& op, const Scalars& scalars) {
    const auto name =
        std::ranges::find_if(op.aliases, [](std::string_view alias) { return alias.starts_with("aten."); });
    if (name == op.aliases.end()) {
        return {};
    }
    std::string arguments = keywords(op, scalars, &ScalarSpec::aten_name);
    for (const FixedArgument& fixed : op.fixed_arguments) {
        arguments += fmt::format(", {}={}", fixed.name, fixed.json);
    }
    return fmt::format("{}(x{}) -> ", *name, arguments);
}

}  // namespace

std::string describe_lowering(const UnaryOp& op, const Scalars& scalars, DType dtype) {
    const std::string_view function = op.ttnn_name.empty() ? op.name : op.ttnn_name;
    if (!op.takes(dtype)) {
        return fmt::format("{}nothing: ttnn.{} does not take {}, and the input is never cast", aten_call(op, scalars),
                           function, name_of(dtype));
    }
    return fmt::format("{}ttnn.{}(x{}), {} in and out", aten_call(op, scalars), function,
                       keywords(op, scalars, &ScalarSpec::ttnn_name), name_of(dtype));
}

}  // namespace sweep
