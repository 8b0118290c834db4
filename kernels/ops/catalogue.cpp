#include "kernels/ops/catalogue.h"

#include <algorithm>
#include <string>

#include "kernels/ops/family.h"
#include "kernels/ops/own_ops.h"

namespace sweep {
namespace {

// Every name and alias, beside its op.
struct Index {
    std::vector<std::string_view> names;
    std::vector<const UnaryOp*> ops;

    Index() {
        for (const UnaryOp& op : catalogue()) {
            names.push_back(op.name);
            ops.push_back(&op);
        }
        for (const UnaryOp& op : catalogue()) {
            names.insert(names.end(), op.aliases.begin(), op.aliases.end());
            ops.resize(names.size(), &op);
        }
    }
};

const Index& catalogue_index() {
    static const Index index;
    return index;
}

bool remove_prefix(std::string_view& text, std::string_view prefix) {
    const bool found = equal_ignoring_case(text.substr(0, prefix.size()), prefix);
    text.remove_prefix(found ? prefix.size() : 0);
    return found;
}

// "torch.ops.aten.relu_.default" and "aten::relu" are both "aten.relu", and "ttnn.relu" is "relu".
std::string plain_spelling(std::string_view name) {
    if (remove_prefix(name, "ttnn.")) {
        return std::string(name);
    }
    std::string_view rest = name;
    remove_prefix(rest, "torch.ops.");
    if (!remove_prefix(rest, "aten.") && !remove_prefix(rest, "aten::")) {
        return std::string(name);
    }
    std::string_view function = rest.substr(0, rest.find('.'));
    std::string_view overload = rest.substr(function.size());
    overload.remove_suffix(overload.ends_with("_out") ? 4 : 0);
    function.remove_suffix(function.ends_with('_') ? 1 : 0);
    // Other overloads can be other ops (clamp.Tensor has three inputs), so records list those that they stand for.
    const bool plain = equal_ignoring_case(overload, ".default") || equal_ignoring_case(overload, ".out");
    return std::string("aten.").append(function).append(plain ? "" : overload);
}

Family collect_ops() {
    Family ops;
    for (const auto add : {add_activations, add_arithmetic, add_compositions, add_exponentials, add_piecewise,
                           add_predicates, add_rounding, add_special_functions, add_structural, add_trigonometry,
                           add_with_scalar, add_piecewise_gradients, add_smooth_gradients}) {
        add(ops);
    }
    for (UnaryOp& op : ops) {
        op.dtypes.insert(op.dtypes.end(), op.added_dtypes.begin(), op.added_dtypes.end());
    }
    std::ranges::sort(ops, {}, &UnaryOp::name);
    return ops;
}

}  // namespace

std::span<const UnaryOp> catalogue() {
    static const Family ops = collect_ops();
    return ops;
}

std::vector<const UnaryOp*> known_ops() {
    std::vector<const UnaryOp*> ops;
    std::ranges::transform(catalogue(), std::back_inserter(ops), [](const UnaryOp& op) { return &op; });
    std::ranges::copy(declared_ops(), std::back_inserter(ops));
    return ops;
}

const UnaryOp* look_up_op(std::string_view name) {
    const std::string plain = plain_spelling(name);
    const auto is_it = [&](std::string_view known) { return equal_ignoring_case(known, plain); };
    const Index& index = catalogue_index();
    if (const auto found = std::ranges::find_if(index.names, is_it); found != index.names.end()) {
        return index.ops[found - index.names.begin()];
    }
    const std::vector<UnaryOp*> declared = declared_ops();
    const auto found = std::ranges::find_if(declared, is_it, &UnaryOp::name);
    return found == declared.end() ? nullptr : *found;
}

const UnaryOp& find_op(std::string_view name, std::span<const std::string> others) {
    if (const UnaryOp* op = look_up_op(name)) {
        return *op;
    }
    std::vector<std::string_view> names = catalogue_index().names;
    std::ranges::transform(declared_ops(), std::back_inserter(names), &UnaryOp::name);
    names.insert(names.end(), others.begin(), others.end());
    throw_unknown("op", plain_spelling(name), names);
}

}  // namespace sweep
