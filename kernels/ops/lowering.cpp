#include "kernels/ops/lowering.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace sweep {
namespace {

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
    const bool whole_bounds = dtype == DType::kInt32 && op.takes(dtype) && op.knees != nullptr;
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

}  // namespace

std::vector<Keyword> ttnn_keywords(const UnaryOp& op, const Scalars& scalars, DType dtype) {
    return keywords(op, scalars, dtype, &ScalarSpec::ttnn_name);
}

std::string describe_lowering(const UnaryOp& op, const Scalars& scalars, DType dtype) {
    const std::string_view function = op.ttnn_name.empty() ? op.name : op.ttnn_name;
    if (!op.takes(dtype)) {
        return fmt::format("{}nothing: ttnn.{} does not take {}, and the input is never cast",
                           aten_call(op, scalars, dtype), function, name_of(dtype));
    }
    return fmt::format("{}ttnn.{}(x{}), {} in and out", aten_call(op, scalars, dtype), function,
                       keywords_text(ttnn_keywords(op, scalars, dtype)), name_of(dtype));
}

}  // namespace sweep
