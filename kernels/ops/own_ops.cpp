#include "kernels/ops/own_ops.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <deque>
#include <mutex>
#include <set>

#include "kernels/ops/catalogue.h"
#include "kernels/ops/family.h"
#include "shard_spec/error.h"

namespace sweep {
namespace {

struct Registry {
    std::recursive_mutex mutex;
    std::set<std::string, std::less<>> texts;
    std::deque<UnaryOp> ops;
};

Registry& registry() {
    static Registry the_one;
    return the_one;
}

void check_name(std::string_view what, std::string_view text) {
    if (!is_dotted_name(text)) {
        throw InputError(fmt::format("{} must be a name as in Python, not {}", what, quote(text)));
    }
}

}  // namespace

bool is_dotted_name(std::string_view text) {
    constexpr std::size_t kLongest = 200;
    char before = '.';
    for (const char letter : text) {
        const auto code = static_cast<unsigned char>(letter);
        if (std::isalpha(code) == 0 && letter != '_' && (before == '.' || (letter != '.' && std::isdigit(code) == 0))) {
            return false;
        }
        before = letter;
    }
    return before != '.' && text.size() <= kLongest;
}

std::string_view lasting(std::string_view text) {
    const std::scoped_lock lock(registry().mutex);
    return *registry().texts.emplace(text).first;
}

UnaryOp own_op(std::string_view name, const std::vector<std::string>& params) {
    check_name("an op's name", name);
    if (params.size() > Scalars().size()) {
        throw InputError(fmt::format("{} has {} params, and the limit is {}", name, params.size(), Scalars().size()));
    }
    UnaryOp op{.name = lasting(name),
               .tolerance = kCancellation,
               .tolerance_reason = kCancellationReason,
               .origin = Origin::kUser,
               .takes_output_tensor = false,
               .takes_sub_core_grids = false};
    for (const std::string& param : params) {
        check_name("a param", param);
        op.scalars.push_back({.name = lasting(param), .kind = ScalarKind::kJson});
    }
    return op;
}

UnaryOp& declare_op(UnaryOp op) {
    const std::scoped_lock lock(registry().mutex);
    if (const UnaryOp* taken = look_up_op(op.name)) {
        throw InputError(fmt::format("the name {} is taken by {}; give the op another", quote(op.name),
                                     taken->origin == Origin::kUser ? "an earlier op" : "an op of the catalogue"));
    }
    return registry().ops.emplace_back(std::move(op));
}

std::vector<UnaryOp*> declared_ops() {
    const std::scoped_lock lock(registry().mutex);
    std::vector<UnaryOp*> ops;
    for (UnaryOp& op : registry().ops) {
        if (op.origin == Origin::kUser) {
            ops.push_back(&op);
        }
    }
    return ops;
}

const UnaryOp& stored_op(std::string_view name, std::vector<std::string> params) {
    std::ranges::sort(params);
    const std::scoped_lock lock(registry().mutex);
    // The last, since an op may be declared after a vector has named it.
    std::deque<UnaryOp>& ops = registry().ops;
    const auto found = std::find_if(ops.rbegin(), ops.rend(), [&](const UnaryOp& op) {
        return op.name == name && std::ranges::equal(op.scalars, params, {}, &ScalarSpec::name);
    });
    if (found != ops.rend()) {
        return *found;
    }
    UnaryOp& op = ops.emplace_back(own_op(name, params));
    op.origin = Origin::kStored;
    return op;
}

std::size_t number_of(const UnaryOp& op) {
    if (op.origin == Origin::kCatalogue) {
        return &op - catalogue().data();
    }
    const std::scoped_lock lock(registry().mutex);
    const std::deque<UnaryOp>& ops = registry().ops;
    return catalogue().size() + (std::ranges::find(ops, &op, [](const UnaryOp& one) { return &one; }) - ops.begin());
}

const UnaryOp& op_numbered(std::size_t number) {
    if (number < catalogue().size()) {
        return catalogue()[number];
    }
    const std::scoped_lock lock(registry().mutex);
    return registry().ops.at(number - catalogue().size());
}

}  // namespace sweep
