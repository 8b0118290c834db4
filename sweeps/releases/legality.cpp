#include "sweeps/releases/legality.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/ops/chain.h"
#include "sweeps/releases/release.h"

namespace sweep {
namespace {

using Reason = std::optional<std::string>;

struct Call {
    const Vector& vector;
    const UnaryOp& op;
    const Placement& input;
    const Placement& output;
    const TensorLimits& limits;
};

struct OpRule {
    std::string_view name;
    Reason (*check)(const Call&);
};

Reason op_takes_dtype(const Call& call) {
    if (call.op.takes(call.input.dtype)) {
        return std::nullopt;
    }
    std::vector<std::string_view> names;
    std::ranges::transform(call.op.dtypes, std::back_inserter(names), name_of<DType>);
    return fmt::format("{} takes {}, not {}", call.op.name, fmt::join(names, ", "), name_of(call.input.dtype));
}

Reason op_has_rows_and_columns(const Call& call) {
    if (call.op.kept_columns == nullptr || call.input.shape.rank() >= 2) {
        return std::nullopt;
    }
    return fmt::format("{} needs 2 or more dimensions, and the shape has {}", call.op.name, call.input.shape.rank());
}

Reason scalars_are_in_range(const Call& call) {
    for (std::size_t slot = 0; slot < call.op.scalars.size(); ++slot) {
        const ScalarSpec& spec = call.op.scalars[slot];
        if (const double value = call.vector.params.at(slot); spec.kind == ScalarKind::kNumber && !spec.allows(value)) {
            return fmt::format("{} takes a {} from {:g} to {:g}{}, not {:g}", call.op.name, spec.name, spec.allowed.low,
                               spec.allowed.high, spec.nonzero ? " other than 0" : "", value);
        }
    }
    return std::nullopt;
}

Reason output_has_input_shape(const Call& call) {
    const std::optional<Shape>& shape = call.vector.output_shape;
    return shape ? Reason(fmt::format("the output's shape is {}, and the input's {}", to_string(*shape),
                                      to_string(call.input.shape)))
                 : std::nullopt;
}

Reason op_makes_output_dtype(const Call& call) {
    const DType from = call.vector.working_dtype();
    const DType to = call.output.dtype;
    if (from == to) {
        return std::nullopt;
    }
    if (call.op.conversion == Conversion::kNone && call.vector.output == OutputMode::kNew) {
        return fmt::format("{} gives another dtype than its input's only in a preallocated output", call.op.name);
    }
    // The runtime's refusal names the three that do: bfloat16, float32 and bfloat8_b.
    const auto mixes = [](DType dtype) { return !is_integer(dtype) && dtype != DType::kBfloat4B; };
    const bool can = call.op.conversion == Conversion::kNone
                         ? mixes(from) && mixes(to)
                         : call.op.takes(to) && (call.op.conversion == Conversion::kValue ||
                                                 record_of(from).stored_bits == record_of(to).stored_bits);
    return can ? std::nullopt
               : Reason(fmt::format("{} cannot make {} from {}", call.op.name, name_of(to), name_of(from)));
}

Reason in_place_output_is_input(const Call& call) {
    if (call.vector.output != OutputMode::kInPlace ||
        (call.input.memory == call.output.memory && call.input.dtype == call.output.dtype)) {
        return std::nullopt;
    }
    return "an output in place has the input's dtype and memory config";
}

Reason sub_cores_fit_chip(const Call& call) {
    const Chip& chip = call.limits.chip;
    const std::optional<Grid>& grid = call.vector.sub_core_grids;
    if (!grid || (grid->bounds().end.x < chip.grid_x && grid->bounds().end.y < chip.grid_y)) {
        return std::nullopt;
    }
    return fmt::format("sub_core_grids {} reach past the {}x{} cores of {}", to_string(*grid), chip.grid_y, chip.grid_x,
                       chip.name);
}

Reason op_has_keywords(const Call& call) {
    if (call.vector.output != OutputMode::kNew && !call.op.takes_output_tensor) {
        return fmt::format("{} does not take output_tensor", call.op.name);
    }
    if (call.vector.output == OutputMode::kInPlace && call.op.is_gradient()) {
        return fmt::format("{} may still need its input after it has written to {}", call.op.name,
                           call.op.output_keyword);
    }
    if (call.vector.sub_core_grids && !call.op.takes_sub_core_grids) {
        return fmt::format("{} does not take sub_core_grids", call.op.name);
    }
    return std::nullopt;
}

Reason op_is_activation(const Call& call) {
    if (call.vector.fused == Fusion::kNone) {
        return std::nullopt;
    }
    if (!can_be_fused(call.op, call.vector.params, call.input.dtype) || !scalar_types_json(call.vector).empty()) {
        return fmt::format("no activation is {} of {} with these scalars", call.op.name, name_of(call.input.dtype));
    }
    return call.output.dtype == call.input.dtype ? std::nullopt : Reason("the sum around a fused op keeps the dtype");
}

Reason op_has_gradient(const Call& call) {
    return call.vector.grad_memory && !call.op.is_gradient()
               ? Reason(fmt::format("{} is no gradient, so it has no grad_memory", call.op.name))
               : std::nullopt;
}

Reason padding_can_be_made(const Call& call) {
    const double value = call.vector.pad_value;
    const DType dtype = call.input.dtype;
    if (call.vector.has_own_padding() && !call.input.is_tiled()) {
        return "only a TILE input has padded_shape and pad_value";
    }
    const bool is_held = is_integer(dtype)
                             ? value == std::trunc(value) && value >= static_cast<double>(least_integer(dtype)) &&
                                   value <= static_cast<double>(greatest_integer(dtype))
                             : has_special_values(dtype) || std::isfinite(value);
    if (!is_held) {
        return fmt::format("{} cannot hold the pad_value {}", name_of(dtype), value);
    }
    if (is_block_float(dtype) && value != 0 && call.input.shape.width() % kBlockElements != 0) {
        return fmt::format(
            "the pad_value would share an exponent with the last {} elements of each row, and change them",
            call.input.shape.width() % kBlockElements);
    }
    return std::nullopt;
}

Reason all_tensors_fit_l1(const Call& call) {
    std::int64_t bytes = call.vector.output == OutputMode::kInPlace ? 0 : call.output.l1_bytes(call.limits.chip);
    for (const Operand& operand : call.vector.operands()) {
        bytes += operand.placement.l1_bytes(call.limits.chip);
    }
    if (bytes <= call.limits.usable_l1_bytes()) {
        return std::nullopt;
    }
    return fmt::format("the input and the output need {} bytes of L1 on a core, which has {}", bytes,
                       call.limits.usable_l1_bytes());
}

// A release's rules come between these: the runtime validates a call before it allocates the output.
constexpr OpRule kDtypeRule{"op-dtype", op_takes_dtype};
constexpr OpRule kRankRule{"op-rank", op_has_rows_and_columns};
constexpr auto kFormRules = std::to_array<OpRule>({
    {"scalar-range", scalars_are_in_range},
    {"output-shape", output_has_input_shape},
    {"output-dtype", op_makes_output_dtype},
    {"in-place", in_place_output_is_input},
    {"sub-cores-too-large", sub_cores_fit_chip},
    {"own-op-keyword", op_has_keywords},
    {"fused-op", op_is_activation},
    {"grad-memory", op_has_gradient},
    {"padding", padding_can_be_made},
});
constexpr OpRule kL1Rule{"l1-overflow-with-output", all_tensors_fit_l1};

// `label` starts the reason.
struct CheckedTensor {
    std::string_view label;
    Placement placement;
};

// The input, and each other tensor that is placed otherwise.
std::vector<CheckedTensor> tensors_to_check(const Vector& vector) {
    std::vector<CheckedTensor> tensors{{"", vector.input_placement()}};
    if (vector.grad_memory) {
        tensors.push_back({"gradient: ", vector.operands().front().placement});
    }
    if (vector.output_memory || vector.result_dtype() != vector.dtype ||
        (vector.op != nullptr && vector.has_own_padding())) {
        tensors.push_back({"output: ", vector.output_placement()});
    }
    return tensors;
}

std::optional<Rejection> check_tensors(RuleKind kind, const std::vector<CheckedTensor>& tensors,
                                       const TensorLimits& limits, const AllowedRules& allowed) {
    for (const TensorRule& rule : kind == RuleKind::kRuntime ? tensor_runtime_rules() : tensor_policy_rules()) {
        for (const auto& [label, placement] : tensors) {
            if (const Reason reason = allowed.contains(rule.name) ? std::nullopt : rule.check(placement, limits)) {
                return Rejection{rule.name, kind, std::string(label) + *reason};
            }
        }
    }
    return std::nullopt;
}

std::optional<Rejection> check_call(const Call& call, const AllowedRules& allowed,
                                    const std::function<std::optional<Rejection>()>& release_rules) {
    const auto check = [&](const OpRule& rule) -> std::optional<Rejection> {
        Reason reason = allowed.contains(rule.name) ? std::nullopt : rule.check(call);
        return reason ? std::optional(Rejection{rule.name, RuleKind::kRuntime, std::move(*reason)}) : std::nullopt;
    };
    for (const OpRule& rule : {kDtypeRule, kRankRule}) {
        if (std::optional<Rejection> rejection = check(rule)) {
            return rejection;
        }
    }
    for (const OpRule& rule : kFormRules) {
        if (std::optional<Rejection> rejection = check(rule)) {
            return rejection;
        }
    }
    if (std::optional<Rejection> rejection = release_rules ? release_rules() : std::nullopt) {
        return rejection;
    }
    return check(kL1Rule);
}

}  // namespace

std::optional<Rejection> first_broken_rule(const Vector& vector, const TensorLimits& limits,
                                           const AllowedRules& allowed,
                                           const std::function<std::optional<Rejection>()>& release_rules) {
    const std::vector<CheckedTensor> tensors = tensors_to_check(vector);
    auto rejection = check_tensors(RuleKind::kRuntime, tensors, limits, allowed);
    if (!rejection && vector.op != nullptr) {
        rejection = check_call({vector, *vector.op, tensors.front().placement, vector.output_placement(), limits},
                               allowed, release_rules);
    }
    return rejection ? rejection : check_tensors(RuleKind::kPolicy, tensors, limits, allowed);
}

std::vector<std::string_view> rule_names() {
    std::vector<std::string_view> names;
    std::ranges::transform(tensor_runtime_rules(), std::back_inserter(names), &TensorRule::name);
    // Stored lists of allowed rules are in this order.
    names.insert(names.end(), {kDtypeRule.name, "op-dtype-in-release", kRankRule.name});
    for (const Release& release : releases()) {
        for (const ReleaseRule& rule : release.rules) {
            if (std::ranges::find(names, rule.rule) == names.end()) {
                names.emplace_back(rule.rule);
            }
        }
    }
    names.push_back(kL1Rule.name);
    std::ranges::transform(tensor_policy_rules(), std::back_inserter(names), &TensorRule::name);
    std::ranges::transform(kFormRules, std::back_inserter(names), &OpRule::name);
    return names;
}

}  // namespace sweep
