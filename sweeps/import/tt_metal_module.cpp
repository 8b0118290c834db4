#include "sweeps/import/tt_metal_module.h"

#include <fmt/core.h>

#include <algorithm>

#include "kernels/ops/catalogue.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

// Most names are of other ops, and find_op would search for a suggestion for each.
const UnaryOp* op_called(std::string_view name) {
    for (const UnaryOp& op : catalogue()) {
        if (op.name == name || std::ranges::count(op.aliases, name) > 0) {
            return &op;
        }
    }
    const auto by_function = std::ranges::find(catalogue(), name, &UnaryOp::function);
    return by_function != catalogue().end() ? &*by_function : nullptr;
}

bool strip_ending(std::string_view& text, std::string_view ending) {
    const bool found = text.ends_with(ending);
    text.remove_suffix(found ? ending.size() : 0);
    return found;
}

bool mentions(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

}  // namespace

TtMetalModule find_tt_metal_module(std::string_view name) {
    // A module's vectors may be split by machine: "<module>__mesh_2x4", "<module>.hw_wormhole_n300_1c".
    name = name.substr(0, std::min({name.find("__mesh_"), name.find(".mesh_"), name.find(".hw_")}));
    std::string_view last = name.substr(name.rfind('.') + 1);
    const std::string_view folder = name.substr(0, name.size() - last.size());
    if (strip_ending(last, "_model_traced")) {
        return find_traced_function(last);
    }
    // These folders have modules named as our ops are. pow_scalar raises a scalar to a tensor.
    const bool takes_tensors = mentions(folder, "binary.") || mentions(folder, "ternary.");
    if (mentions(folder, "complex.") || last.starts_with("pow_scalar") ||
        (takes_tensors && !mentions(last, "_unary") && !mentions(last, "_scalar"))) {
        return {};
    }
    TtMetalModule module{op_called(last)};
    for (const std::string_view ending : {"_sharded", "_interleaved", "_pytorch2", "_forge", "_survey", "_ng",
                                          "_output", "_unary", "_scalar", "_int32", "_"}) {
        if (module.op == nullptr && strip_ending(last, ending)) {
            module.op = op_called(last);
            module.output = ending == "_output" ? OutputMode::kPreallocated : module.output;
        }
    }
    return module;
}

TtMetalModule find_traced_function(std::string_view name) {
    const bool is_ttnn = name.starts_with("ttnn.") || name.starts_with("ttnn::");
    name.remove_prefix(!is_ttnn ? 0 : name[4] == '.' ? 5 : 6);
    if (name.starts_with("__") && name.size() > 4 && strip_ending(name, "__")) {
        name.remove_prefix(2);
    }
    const auto op_of = [&](std::string_view function) {
        const UnaryOp* op = op_called(function);
        for (const char* overload : {"", ".Scalar"}) {
            op = op != nullptr || is_ttnn ? op : op_called(fmt::format("aten.{}{}", function, overload));
        }
        // clamp_max(x, 5) does not have clamp's order of arguments.
        const bool is_narrower =
            op != nullptr && !same_scalars(narrow_to_name(function, *op, op->default_scalars()), op->default_scalars());
        return is_narrower ? nullptr : op;
    };
    if (const UnaryOp* op = op_of(name); op != nullptr || !strip_ending(name, "_")) {
        return {op, true};
    }
    return {op_of(name), true, OutputMode::kInPlace};
}

std::string tt_metal_module_name(const Vector& vector) {
    return fmt::format("eltwise.unary.{0}.{0}{1}", vector.op->name, vector.memory.sharding ? "_sharded" : "");
}

}  // namespace sweep
