#include "sweeps/legality.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <utility>

#include "shard_spec/rules.h"

namespace sweep {
namespace {

using Reason = std::optional<std::string>;

// Major and minor.
using Version = std::pair<int, int>;
constexpr Version kEveryVersion{std::numeric_limits<int>::max(), 0};
constexpr Version kUpTo059{0, 59};

Version parse_version(std::string_view text) {
    text.remove_prefix(text.starts_with('v') ? 1 : 0);
    const char* end = text.data() + text.size();
    Version version;
    const auto [dot, error] = std::from_chars(text.data(), end, version.first);
    const bool whole = error == std::errc{} && dot != end && *dot == '.' &&
                       std::from_chars(dot + 1, end, version.second).ec == std::errc{};
    return whole ? version : kEveryVersion;
}

struct Call {
    const UnaryOp& op;
    const Placement& input;
    const Placement& output;
    const Chip& chip;
    const Scalars& params;

    // No kernel takes None, so a call that leaves a scalar out is built from comparisons and masks.
    bool masks() const {
        return std::ranges::any_of(params, [](double value) { return std::isnan(value); });
    }
    bool is_composite() const { return op.implementation == Implementation::kComposite || masks(); }
    // Otherwise a binary op makes the output, and that can move between interleaved and sharded, or to another grid.
    bool one_kernel_output() const { return !is_composite() || op.one_kernel_output; }
    bool both_sharded() const { return input.is_sharded() && output.is_sharded(); }
};

struct OpRule {
    std::string_view name;
    // The last release that the rule is known to hold for.
    Version holds_until;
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

Reason release_takes_dtype(const Call& call) {
    if (std::ranges::find(call.op.newer_dtypes, call.input.dtype) == call.op.newer_dtypes.end()) {
        return std::nullopt;
    }
    return fmt::format("{} does not take {}", call.op.name, name_of(call.input.dtype));
}

Reason op_has_rows_and_columns(const Call& call) {
    if (call.op.kept_columns == nullptr || call.input.shape.rank() >= 2) {
        return std::nullopt;
    }
    return fmt::format("{} needs 2 or more dimensions, and the shape has {}", call.op.name, call.input.shape.rank());
}

Reason composite_is_tiled(const Call& call) {
    const Placement& input = call.input;
    if (!call.is_composite() || input.is_tiled()) {
        return std::nullopt;
    }
    if (!call.op.takes_row_major) {
        return fmt::format("{} is a composite op, which takes only TILE layout", call.op.name);
    }
    // These ops tilize their input, and the runtime can do that to only one kind of shard.
    const bool can_tilize =
        !input.is_sharded() ||
        (input.sharding().strategy == Strategy::kHeight && input.sharding().orientation == Orientation::kRowMajor &&
         input.shard.height % kTileSide == 0 && input.shape.height() % kTileSide == 0 &&
         input.shape.width() % kTileSide == 0);
    if (can_tilize) {
        return std::nullopt;
    }
    return fmt::format(
        "{} takes ROW_MAJOR shards only as HEIGHT ROW_MAJOR and in whole tiles, not {}x{} shards of {}, {}",
        call.op.name, input.shard.height, input.shard.width, to_string(input.shape), to_string(input.memory));
}

Reason row_major_is_sharded(const Call& call) {
    if (call.input.is_tiled() || call.input.is_sharded()) {
        return std::nullopt;
    }
    return fmt::format("{} takes a ROW_MAJOR tensor only if it is sharded", call.op.name);
}

Reason row_major_row_is_aligned(const Call& call) {
    const std::int64_t row_bytes = call.input.shard.width * element_bytes(call.input.dtype);
    if (call.input.is_tiled() || !call.input.is_sharded() || row_bytes % 16 == 0) {
        return std::nullopt;
    }
    return fmt::format("a ROW_MAJOR shard {} wide has rows of {} bytes, which is not a multiple of 16",
                       call.input.shard.width, row_bytes);
}

Reason row_major_shard_is_whole_tiles(const Call& call) {
    const auto [height, width] = call.input.shard;
    if (!call.input.is_sharded() || height * width % kTileElements == 0) {
        return std::nullopt;
    }
    return fmt::format("a ROW_MAJOR shard of {}x{} has {} elements, which is not a multiple of a tile's 1024", height,
                       width, height * width);
}

Reason output_keeps_strategy(const Call& call) {
    const bool kept = call.both_sharded()
                          ? call.input.sharding().strategy == call.output.sharding().strategy
                          : !call.one_kernel_output() || call.input.is_sharded() == call.output.is_sharded();
    if (kept) {
        return std::nullopt;
    }
    return fmt::format("{} cannot go from {} to {}", call.op.name, to_string(call.input.memory),
                       to_string(call.output.memory));
}

Reason output_keeps_core_count(const Call& call) {
    if (!call.one_kernel_output() || !call.both_sharded() ||
        call.input.sharding().grid.core_count() == call.output.sharding().grid.core_count()) {
        return std::nullopt;
    }
    return fmt::format("the input's grid has {} cores and the output's {}", call.input.sharding().grid.core_count(),
                       call.output.sharding().grid.core_count());
}

// A binary op refuses operands whose shard specs differ.
Reason operands_share_shard_spec(const Call& call) {
    if (!(call.op.mixes_configs || call.masks()) || !call.both_sharded() ||
        (call.input.shard == call.output.shard && call.input.sharding().grid == call.output.sharding().grid &&
         call.input.sharding().orientation == call.output.sharding().orientation)) {
        return std::nullopt;
    }
    return fmt::format("{} cannot go from {}x{} shards, {}, to {}x{} shards, {}", call.op.name, call.input.shard.height,
                       call.input.shard.width, to_string(call.input.memory), call.output.shard.height,
                       call.output.shard.width, to_string(call.output.memory));
}

Reason both_tensors_fit_l1(const Call& call) {
    const std::int64_t bytes = call.input.l1_bytes(call.chip) + call.output.l1_bytes(call.chip);
    if (bytes <= call.chip.usable_l1_bytes()) {
        return std::nullopt;
    }
    return fmt::format("the input and the output need {} bytes of L1 on a core, which has {}", bytes,
                       call.chip.usable_l1_bytes());
}

constexpr auto kOpRules = std::to_array<OpRule>({
    {"op-dtype", kEveryVersion, op_takes_dtype},
    {"op-dtype-in-release", kUpTo059, release_takes_dtype},
    {"op-rank", kEveryVersion, op_has_rows_and_columns},
    {"composite-row-major", kUpTo059, composite_is_tiled},
    {"interleaved-row-major", kUpTo059, row_major_is_sharded},
    {"row-major-shard-width", kUpTo059, row_major_row_is_aligned},
    {"row-major-shard-size", kUpTo059, row_major_shard_is_whole_tiles},
    {"output-strategy", kUpTo059, output_keeps_strategy},
    {"output-core-count", kUpTo059, output_keeps_core_count},
    {"output-shard-spec", kUpTo059, operands_share_shard_spec},
    {"l1-overflow-with-output", kEveryVersion, both_tensors_fit_l1},
});

std::optional<Rejection> check_tensors(const RuleBook& book, RuleKind kind, const Placement& input,
                                       const std::optional<Placement>& output) {
    for (const TensorRule& rule : kind == RuleKind::kRuntime ? tensor_runtime_rules() : tensor_policy_rules()) {
        if (book.allowed.contains(rule.name)) {
            continue;
        }
        if (Reason reason = rule.check(input, *book.chip)) {
            return Rejection{rule.name, kind, std::move(*reason)};
        }
        if (const Reason reason = output ? rule.check(*output, *book.chip) : std::nullopt) {
            return Rejection{rule.name, kind, "output: " + *reason};
        }
    }
    return std::nullopt;
}

std::optional<Rejection> check_op(const RuleBook& book, const Call& call) {
    const Version version = parse_version(book.runtime);
    for (const OpRule& rule : kOpRules) {
        if (version > rule.holds_until || book.allowed.contains(rule.name)) {
            continue;
        }
        if (Reason reason = rule.check(call)) {
            if (rule.holds_until != kEveryVersion) {
                *reason += fmt::format(" (TT-NN up to {}.{})", rule.holds_until.first, rule.holds_until.second);
            }
            return Rejection{rule.name, RuleKind::kRuntime, std::move(*reason)};
        }
    }
    return std::nullopt;
}

}  // namespace

std::optional<Rejection> RuleBook::check(const Vector& vector) const {
    const Placement input = vector.input_placement();
    const auto output = vector.output_memory ? std::optional(vector.output_placement()) : std::nullopt;
    auto rejection = check_tensors(*this, RuleKind::kRuntime, input, output);
    if (!rejection && vector.op != nullptr) {
        rejection = check_op(*this, {*vector.op, input, output ? *output : input, *chip, vector.params});
    }
    return rejection ? rejection : check_tensors(*this, RuleKind::kPolicy, input, output);
}

std::vector<std::string_view> rule_names() {
    std::vector<std::string_view> names;
    std::ranges::transform(tensor_runtime_rules(), std::back_inserter(names), &TensorRule::name);
    std::ranges::transform(kOpRules, std::back_inserter(names), &OpRule::name);
    std::ranges::transform(tensor_policy_rules(), std::back_inserter(names), &TensorRule::name);
    return names;
}

}  // namespace sweep
