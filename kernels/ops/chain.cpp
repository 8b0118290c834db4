#include "kernels/ops/chain.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "shard_spec/error.h"

namespace sweep {
namespace {

struct StepType {
    std::string_view type;
    std::string_view op;
    // The defaults of the op's scalars.
    std::vector<double> scalars{};
    // The arguments that ask for the accurate form, where TT-NN has several.
    std::vector<double> accurate{};
};

const std::vector<StepType>& step_types() {
    static const std::vector<StepType> types{
        {"ABS", "abs"},
        {"ACOS", "acos"},
        {"ACOSH", "acosh"},
        {"ADD_UNARY_SFPU", "add", {0}},
        {"ASIN", "asin"},
        {"ASINH", "asinh"},
        {"ATAN", "atan"},
        {"ATANH", "atanh"},
        {"CBRT", "cbrt"},
        {"CEIL", "ceil"},
        {"CELU", "celu", {1}},
        {"CLAMP_TSS", "clamp", {-2, 3}},
        {"COS", "cos"},
        {"COSH", "cosh"},
        {"DIGAMMA", "digamma"},
        {"ELU", "elu", {1}},
        {"EQZ", "eqz"},
        {"ERF", "erf", {}, {0}},
        {"ERFC", "erfc"},
        {"ERFINV", "erfinv"},
        {"EXP", "exp", {}, {0}},
        {"EXP2", "exp2"},
        {"EXPM1", "expm1"},
        {"FLOOR", "floor"},
        {"FRAC", "frac"},
        {"GELU", "gelu", {}, {0}},
        {"GEZ", "gez"},
        {"GTZ", "gtz"},
        {"HARDMISH", "hardmish"},
        {"HARDSHRINK", "hardshrink", {0.5}},
        {"HARDSIGMOID", "hardsigmoid"},
        {"HARDSWISH", "hardswish"},
        {"HARDTANH", "hardtanh", {-1, 1}},
        {"HEAVISIDE", "heaviside", {0}},
        {"I0", "i0"},
        {"I1", "i1"},
        {"IDENTITY", "identity"},
        {"LEAKY_RELU", "leaky_relu", {0.01}},
        {"LEZ", "lez"},
        {"LGAMMA", "lgamma"},
        {"LOG", "log", {}, {0}},
        {"LOG10", "log10", {}, {0}},
        {"LOG1P", "log1p", {}, {0}},
        {"LOG2", "log2", {}, {0}},
        {"LOGIT", "logit", {0.001}},
        {"LOGSIGMOID", "log_sigmoid"},
        {"LTZ", "ltz"},
        {"MISH", "mish", {}, {0}},
        {"MUL_UNARY_SFPU", "multiply", {1}},
        {"NEG", "neg"},
        {"NEZ", "nez"},
        {"POWER", "pow", {2}},
        {"PRELU_SFPU", "prelu", {0.25}},
        {"RECIP", "reciprocal"},
        {"RELU", "relu"},
        {"RELU6", "relu6"},
        {"RELU_MAX", "relu_max", {6}},
        {"RELU_MIN", "relu_min", {0}},
        {"RSQRT", "rsqrt", {}, {0}},
        {"RSUB", "rsub", {0}},
        {"SELU", "selu", {1.0507, 1.67326}},
        {"SIGMOID", "sigmoid", {}, {4, 0}},
        {"SIGN", "sign"},
        {"SILU", "silu"},
        {"SIN", "sin"},
        {"SINH", "sinh"},
        {"SOFTPLUS", "softplus", {1, 20}},
        {"SOFTSHRINK", "softshrink", {0.5}},
        {"SOFTSIGN", "softsign"},
        {"SQRT", "sqrt", {}, {0}},
        {"SQUARE", "square"},
        {"SUB_UNARY_SFPU", "subtract", {0}},
        {"TAN", "tan"},
        {"TANH", "tanh", {}, {0}},
        {"TANHSHRINK", "tanhshrink"},
        {"THRESHOLD", "threshold", {1, -2}},
        {"TRUNC", "trunc"},
        {"XIELU", "xielu", {0.8, 0.8}},
    };
    return types;
}

const StepType& find_step_type(std::string_view name) {
    std::vector<std::string_view> names;
    for (const StepType& type : step_types()) {
        if (equal_ignoring_case(type.type, name) || equal_ignoring_case(type.op, name)) {
            return type;
        }
        names.push_back(type.type);
    }
    throw_unknown("step of a chain", name, names);
}

}  // namespace

double store_chain(const std::vector<NamedStep>& steps) {
    StoredValue chain{ScalarKind::kChain, "["};
    for (const auto& [name, given] : steps) {
        const StepType& type = find_step_type(name);
        if (given.size() > type.scalars.size()) {
            throw InputError(
                fmt::format("the step {} takes {} numbers, not {}", type.type, type.scalars.size(), given.size()));
        }
        std::vector<double> numbers = type.scalars;
        std::ranges::copy(given, numbers.begin());
        Scalars scalars;
        scalars.fill(kNone);
        std::string json = fmt::format(R"("{}")", type.type);
        for (std::size_t slot = 0; slot < numbers.size(); ++slot) {
            scalars.at(slot) = static_cast<float>(numbers[slot]);
            json.append(",").append(number_json(numbers[slot] + 0.0, false));
        }
        chain.json.append(chain.steps.empty() ? "" : ",").append(numbers.empty() ? json : fmt::format("[{}]", json));
        chain.steps.push_back({type.type, numbers.empty() ? type.accurate : numbers, type.op, scalars});
    }
    chain.json += ']';
    return store_value(std::move(chain));
}

std::optional<ChainStep> activation_of(const UnaryOp& op, const Scalars& scalars) {
    const auto type = std::ranges::find(step_types(), op.name, &StepType::op);
    if (type == step_types().end()) {
        return std::nullopt;
    }
    ChainStep step{type->type, type->accurate, type->op, op.in_effect(scalars)};
    for (std::size_t slot = 0; slot < op.scalars.size(); ++slot) {
        const double value = step.scalars.at(slot);
        if (slot < type->scalars.size() && !std::isnan(value)) {
            step.arguments.push_back(value);
        } else if (op.scalars[slot].kind == ScalarKind::kFlag && !std::isnan(value) && type->accurate.size() == 1) {
            step.arguments = {value};
        } else if (slot < type->scalars.size() || !std::isnan(value)) {
            return std::nullopt;
        }
    }
    return step;
}

bool can_be_fused(const UnaryOp& op, const Scalars& scalars, DType dtype) {
    const std::optional<ChainStep> step = activation_of(op, scalars);
    return step && dtype != DType::kUint8 && (!is_integer(dtype) || step->arguments.empty());
}

}  // namespace sweep
