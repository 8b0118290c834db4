#include "sweeps/vector/forms.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/ops/chain.h"

namespace sweep {
namespace {

template <typename... Names>
constexpr auto levels_named(Names... names) {
    return std::array{std::string_view(names)...};
}

constexpr auto kPlaceNames = levels_named("DRAM", "L1", "HEIGHT", "WIDTH", "BLOCK", "ND", "DRAM_SHARDS");
constexpr auto kRelationNames = levels_named("same", "moved", "other_grid", "other_orientation", "other_shards");
constexpr auto kOrderNames = levels_named("none", "ROW_MAJOR", "COL_MAJOR");
constexpr auto kDestinationNames = levels_named("new", "preallocated", "in_place", "other_dtype");
constexpr auto kSubCoreNames = levels_named("none", "covering", "partial");
constexpr auto kSizeNames = levels_named("usual", "large", "one_element", "empty");
constexpr auto kFlagNames = levels_named("no", "yes");

constexpr unsigned rare_from(unsigned level) {
    return ~0U << level;
}

constexpr unsigned kRareDtypes = [] {
    unsigned bits = 0;
    for (std::size_t index = 0; index < kDTypes.size(); ++index) {
        bits |= kDTypes.at(index).usual ? 0 : 1U << index;
    }
    return bits;
}();
static_assert(kDTypes.size() <= kMostLevels);

// A combination holds one of these in each byte, and 0 for none.
static_assert(kFactorCount * kMostLevels < 0xFF);
Combination form_code(std::size_t factor, std::size_t level) {
    return 1 + factor * kMostLevels + level;
}

Place place_of(const Placement& placement) {
    const bool in_dram = placement.memory.buffer == Buffer::kDram;
    if (!placement.is_sharded()) {
        return in_dram ? Place::kDram : Place::kL1;
    }
    constexpr std::array kByStrategy{Place::kHeight, Place::kWidth, Place::kBlock, Place::kNd};
    return in_dram ? Place::kDramShards : kByStrategy.at(static_cast<std::size_t>(placement.sharding().strategy));
}

Relation relation_of(const Placement& input, const Placement& output) {
    if (input.memory == output.memory) {
        return Relation::kSame;
    }
    if (!input.is_sharded() || !output.is_sharded()) {
        return Relation::kMoved;
    }
    if (input.sharding().grid != output.sharding().grid) {
        return Relation::kOtherGrid;
    }
    if (input.sharding().orientation != output.sharding().orientation) {
        return Relation::kOtherOrientation;
    }
    // The helper's flags and a shard_shape can spell one spec.
    const bool alike = place_of(input) == place_of(output) && input.shard == output.shard &&
                       input.shard_depth() == output.shard_depth();
    return alike ? Relation::kSame : Relation::kOtherShards;
}

bool is_padded(const Placement& placement) {
    return placement.is_tiled() ? placement.shape.height() % kTileSide != 0 || placement.shape.width() % kTileSide != 0
                                : placement.shard.width % kTileSide != 0;
}

// An idle core counts too: a program for a sharded tensor is laid over its whole grid.
bool leaves_out_a_core(const Grid& sub_cores, const Placement& placement) {
    return placement.is_sharded() && placement.memory.buffer == Buffer::kL1 &&
           !sub_cores.has_all(placement.sharding().grid.cores(Orientation::kRowMajor));
}

template <typename Level>
std::size_t as_level(Level level) {
    return static_cast<std::size_t>(level);
}

std::size_t on_either_side(const FormSource& source, bool (*holds)(const Placement&)) {
    return as_level(holds(source.input) || holds(source.output));
}

std::size_t order_of(const FormSource& source) {
    const Placement& sharded = source.input.is_sharded() ? source.input : source.output;
    if (!sharded.is_sharded()) {
        return as_level(Order::kNone);
    }
    return as_level(sharded.sharding().orientation == Orientation::kRowMajor ? Order::kRowMajor : Order::kColMajor);
}

void order_by_rows(Vector& vector) {
    Memory& sharded = vector.memory.sharding || !vector.output_memory ? vector.memory : *vector.output_memory;
    if (sharded.sharding) {
        sharded.sharding->orientation = Orientation::kRowMajor;
    }
}

// The op has no way of its own to give another dtype.
bool casts_into_output(const Vector& vector) {
    return vector.output == OutputMode::kPreallocated && vector.output_dtype &&
           (vector.op == nullptr || vector.op->conversion == Conversion::kNone);
}

void give_destination(Vector& vector, std::size_t level, Random& /*random*/) {
    if (static_cast<Destination>(level) == Destination::kOtherDtype) {
        vector.output = OutputMode::kPreallocated;
        vector.output_dtype = vector.dtype == DType::kBfloat16 ? DType::kFloat32 : DType::kBfloat16;
    } else {
        vector.output = static_cast<OutputMode>(level);
    }
}

std::size_t sub_cores_of(const FormSource& source) {
    const std::optional<Grid>& grid = source.vector.sub_core_grids;
    if (!grid) {
        return as_level(SubCores::kNone);
    }
    const bool partial = leaves_out_a_core(*grid, source.input) || leaves_out_a_core(*grid, source.output);
    return as_level(partial ? SubCores::kPartial : SubCores::kCovering);
}

void give_sub_cores(Vector& vector, std::size_t level, Random& random) {
    const auto draw = [&](int least, int most) { return static_cast<int>(random.between(least, most)); };
    const Core start{draw(0, 1), draw(0, 1)};
    const int most = static_cast<SubCores>(level) == SubCores::kCovering ? 4 : 2;
    vector.sub_core_grids = Grid{{{start, {draw(1, most), draw(1, most)}}}};
}

// What would spoil a result if it leaked from the padding. A block float has no room for NaN, and in a block that
// holds elements too, a large value would round them away.
double hostile_value(const Vector& vector, Random& random) {
    if (is_integer(vector.dtype)) {
        return static_cast<double>(greatest_integer(vector.dtype));
    }
    if (is_block_float(vector.dtype)) {
        return vector.shape.width() % kBlockElements == 0 ? -0x1p100 : 0;
    }
    return random.pick(std::array{kNone, kInfinity, -0x1p100});
}

// TT-NN's program factories deal pages among 64 cores, each with circular buffers of two, and cut a ROW_MAJOR row
// into chunks of a tile's elements.
Size size_class_of(const Placement& input) {
    constexpr std::int64_t kBufferedTiles = 128;
    if (input.shape.elements() <= 1) {
        return input.shape.elements() == 0 ? Size::kEmpty : Size::kOneElement;
    }
    return input.shape.width() > kTileElements || input.shape.elements() > kBufferedTiles * kTileElements
               ? Size::kLarge
               : Size::kUsual;
}

void give_grad_memory(Vector& vector, std::size_t /*level*/, Random& random) {
    const Memory interleaved{vector.memory == Memory{} ? Buffer::kL1 : Buffer::kDram};
    vector.grad_memory = vector.output_memory && !random.one_in(4) ? *vector.output_memory : interleaved;
}

bool is_worth_fusing(const UnaryOp& op, DType dtype) {
    return can_be_fused(op, op.default_scalars(), dtype) && !op.differs_when_fused;
}

bool has_whole_scalar(const UnaryOp& op, DType /*dtype*/) {
    return std::ranges::any_of(op.scalars, [](const ScalarSpec& spec) {
        return spec.is_real() && spec.default_value == std::trunc(spec.default_value);
    });
}

}  // namespace

const std::array<FactorRecord, kFactorCount>& factors() {
    using Source = const FormSource&;
    static const std::array<FactorRecord, kFactorCount> table{{
        {.name = "layout",
         .levels = kNames<Layout>,
         .level_of = [](Source s) { return as_level(s.vector.layout); },
         .give = [](Vector& vector, std::size_t level, Random&) { vector.layout = static_cast<Layout>(level); },
         .shapes_tensor = true,
         .make_plain = [](Vector& vector) { vector.layout = Layout::kTile; },
         .fact = "layout",
         .titles = {"in {}"}},
        {.name = "input",
         .levels = kPlaceNames,
         .rare = rare_from(static_cast<unsigned>(Place::kNd)),
         .level_of = [](Source s) { return as_level(place_of(s.input)); },
         .make_plain = [](Vector& vector) { vector.memory = {}; },
         .fact = "memory",
         .titles = {"from {} memory"}},
        {.name = "output",
         .levels = kPlaceNames,
         .rare = rare_from(static_cast<unsigned>(Place::kNd)),
         .level_of = [](Source s) { return as_level(place_of(s.output)); },
         .make_plain = [](Vector& vector) { vector.output_memory = Memory{}; },
         .fact = "output_memory",
         .titles = {"into {} memory"}},
        {.name = "relation",
         .levels = kRelationNames,
         .level_of = [](Source s) { return as_level(relation_of(s.input, s.output)); },
         .make_plain = [](Vector& vector) { vector.output_memory.reset(); },
         .fact = "output_relation",
         .titles = {"when the output is placed as the input", "when the output moves to other memory",
                    "when resharding to another grid", "when resharding to another orientation",
                    "when resharding to another shard shape"}},
        {.name = "orientation",
         .levels = kOrderNames,
         .level_of = order_of,
         .make_plain = order_by_rows,
         .fact = "orientation",
         .titles = {"in {} order"}},
        {.name = "uneven",
         .levels = kFlagNames,
         .level_of =
             [](Source s) {
                 return on_either_side(s, [](const Placement& side) { return side.is_sharded() && side.is_uneven(); });
             },
         .fact = "uneven",
         .titles = {"with even shards", "with uneven shards"}},
        {.name = "padded",
         .levels = kFlagNames,
         .level_of = [](Source s) { return on_either_side(s, is_padded); },
         .fact = "padded",
         .titles = {"with whole tiles", "with padded tiles"}},
        {.name = "dtype",
         .levels = kNames<DType>,
         .rare = kRareDtypes,
         .level_of = [](Source s) { return as_level(s.vector.dtype); },
         .give = [](Vector& vector, std::size_t level, Random&) { vector.dtype = static_cast<DType>(level); },
         .shapes_tensor = true,
         .make_plain = [](Vector& vector) { vector.dtype = vector.op->dtypes.front(); },
         .fact = "dtype",
         .titles = {"in {}"}},
        {.name = "output mode",
         .levels = kDestinationNames,
         .rare = rare_from(1),
         .level_of =
             [](Source s) {
                 return casts_into_output(s.vector) ? as_level(Destination::kOtherDtype) : as_level(s.vector.output);
             },
         .give = give_destination,
         .make_plain =
             [](Vector& vector) {
                 vector.output_dtype = casts_into_output(vector) ? std::nullopt : vector.output_dtype;
                 vector.output = OutputMode::kNew;
             },
         .fact = "output",
         .titles = {"with a new output", "with a preallocated output", "in place", "into another dtype"}},
        {.name = "small tile",
         .levels = kFlagNames,
         .rare = rare_from(1),
         .level_of = [](Source s) { return as_level(s.vector.tile != kUsualTile); },
         .give =
             [](Vector& vector, std::size_t, Random& random) {
                 vector.tile = random.pick(std::to_array<Extent>({{16, 32}, {32, 16}, {16, 16}, {8, 32}}));
             },
         .shapes_tensor = true,
         .make_plain = [](Vector& vector) { vector.tile = kUsualTile; },
         .fact = "tile",
         .titles = {"with {} tiles"}},
        {.name = "sub-cores",
         .levels = kSubCoreNames,
         .rare = rare_from(1),
         .level_of = sub_cores_of,
         .give = give_sub_cores,
         .make_plain = [](Vector& vector) { vector.sub_core_grids.reset(); },
         .fact = "sub_cores",
         .titles = {"without sub_core_grids", "with sub_core_grids", "when sub_core_grids leaves out a shard's core"}},
        {.name = "irregular grid",
         .levels = kFlagNames,
         .rare = rare_from(1),
         .level_of =
             [](Source s) {
                 return on_either_side(
                     s, [](const Placement& side) { return side.is_sharded() && !side.sharding().grid.is_plain(); });
             },
         .fact = "grid_offset",
         .titles = {"on a grid at core (0,0)", "on a grid away from core (0,0)"}},
        {.name = "own padding",
         .levels = kFlagNames,
         .rare = rare_from(1),
         .level_of = [](Source s) { return as_level(s.vector.has_own_padding()); },
         .give = [](Vector& vector, std::size_t, Random& random) { vector.pad_value = hostile_value(vector, random); },
         .make_plain =
             [](Vector& vector) {
                 vector.extra_padding = {};
                 vector.pad_value = 0;
             },
         .fact = "extra_padding",
         .titles = {"with the least padding", "with extra padding"}},
        {.name = "size",
         .levels = kSizeNames,
         .rare = rare_from(1),
         .level_of = [](Source s) { return as_level(size_class_of(s.input)); },
         .fact = "size",
         .titles = {"on a small tensor", "on a large tensor", "on one element", "on an empty tensor"},
         .solitary = rare_from(static_cast<unsigned>(Size::kOneElement))},
        {.name = "fused",
         .levels = kNames<Fusion>,
         .rare = rare_from(1),
         .level_of = [](Source s) { return as_level(s.vector.fused); },
         .give = [](Vector& vector, std::size_t level, Random&) { vector.fused = static_cast<Fusion>(level); },
         .make_plain = [](Vector& vector) { vector.fused = Fusion::kNone; },
         .fact = "fused",
         .titles = {"when called alone", "as an activation of the output", "as an activation of the input"},
         .suits = is_worth_fusing},
        {.name = "gradient's memory",
         .levels = kFlagNames,
         .rare = rare_from(1),
         .level_of =
             [](Source s) { return as_level(s.vector.grad_memory && *s.vector.grad_memory != s.vector.memory); },
         .give = give_grad_memory,
         .make_plain = [](Vector& vector) { vector.grad_memory.reset(); },
         .fact = "grad_differs",
         .titles = {"when the gradient is placed as the input", "when the gradient is placed elsewhere"},
         .suits = [](const UnaryOp& op, DType) { return op.is_gradient(); }},
        {.name = "scalar types",
         .levels = kFlagNames,
         .rare = rare_from(1),
         .level_of =
             [](Source s) {
                 return as_level(s.vector.op == nullptr ? s.vector.scalar_types != ScalarTypes{}
                                                        : !scalar_types_json(s.vector).empty());
             },
         .give =
             [](Vector& vector, std::size_t, Random&) {
                 vector.scalar_types.fill(is_integer(vector.dtype) ? ScalarType::kFloat : ScalarType::kInt);
             },
         .make_plain = [](Vector& vector) { vector.scalar_types = {}; },
         .fact = "retyped",
         .titles = {"with scalars of the usual type", "with a scalar of the other type"},
         .suits = has_whole_scalar,
         .solitary = rare_from(1)},
    }};
    return table;
}

int Forms::rare_count() const {
    int count = 0;
    for (std::size_t factor = 0; factor < kFactorCount; ++factor) {
        count += factors().at(factor).is_rare(levels.at(factor)) ? 1 : 0;
    }
    // An output like the input is no second form.
    return count - (get<Place>(Factor::kInput) >= Place::kNd && get(Factor::kInput) == get(Factor::kOutput) ? 1 : 0);
}

bool Forms::suits(const UnaryOp& op) const {
    for (std::size_t index = 0; const FactorRecord& factor : factors()) {
        if (levels.at(index++) != 0 && factor.suits != nullptr && !factor.suits(op, get<DType>(Factor::kDtype))) {
            return false;
        }
    }
    return true;
}

Forms forms_of(const Vector& vector) {
    return forms_of(vector, vector.input_placement(), vector.output_placement());
}

Forms forms_of(const Vector& vector, const Placement& input, const Placement& output) {
    Forms forms;
    std::ranges::transform(factors(), forms.levels.begin(), [&](const FactorRecord& factor) {
        return static_cast<std::uint8_t>(factor.level_of({vector, input, output}));
    });
    return forms;
}

std::vector<Combination> combinations_of(const Forms& forms) {
    std::vector<Combination> common;
    std::vector<Combination> rare;
    for (std::size_t factor = 0; factor < kFactorCount; ++factor) {
        const std::size_t level = forms.levels.at(factor);
        if (factors().at(factor).is_rare(level)) {
            rare.push_back(form_code(factor, level));
        } else if (factor <= static_cast<std::size_t>(Factor::kDtype)) {
            common.push_back(form_code(factor, level));
        }
    }
    std::vector<Combination> all;
    const auto add_pair = [&](Combination one, Combination other) {
        all.push_back(std::min(one, other) | std::max(one, other) << 8U);
    };
    const int rare_count = forms.rare_count();
    for (std::size_t first = 0; first < rare.size() && rare_count <= 2; ++first) {
        for (std::size_t second = first + 1; second < rare.size(); ++second) {
            add_pair(rare[first], rare[second]);
        }
        for (std::size_t other = 0; other < common.size() && rare_count == 1; ++other) {
            add_pair(rare[first], common[other]);
        }
    }
    for (std::size_t first = 0; first < common.size() && rare.empty(); ++first) {
        for (std::size_t second = first + 1; second < common.size(); ++second) {
            for (std::size_t third = second + 1; third < common.size(); ++third) {
                all.push_back(common[first] | common[second] << 8U | common[third] << 16U);
            }
        }
    }
    return all;
}

std::string describe_combination(Combination combination) {
    std::vector<std::string> parts;
    for (; combination != 0; combination >>= 8U) {
        const std::size_t code = (combination & 0xFFU) - 1;
        const FactorRecord& factor = factors().at(code / kMostLevels);
        parts.push_back(fmt::format("{} {}", factor.name, factor.levels[code % kMostLevels]));
    }
    return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace sweep
