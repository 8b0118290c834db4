#include "sweeps/vector/forms.h"

#include <fmt/format.h>

#include <algorithm>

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

}  // namespace

const std::array<FactorRecord, kFactorCount>& factors() {
    static constexpr std::array<FactorRecord, kFactorCount> kFactors{{
        {"layout", kNames<Layout>, 0},
        {"input", kPlaceNames, rare_from(static_cast<unsigned>(Place::kNd))},
        {"output", kPlaceNames, rare_from(static_cast<unsigned>(Place::kNd))},
        {"relation", kRelationNames, 0},
        {"orientation", kOrderNames, 0},
        {"uneven", kFlagNames, 0},
        {"padded", kFlagNames, 0},
        {"dtype", kNames<DType>, kRareDtypes},
        {"output mode", kDestinationNames, rare_from(1)},
        {"small tile", kFlagNames, rare_from(1)},
        {"sub-cores", kSubCoreNames, rare_from(1)},
        {"irregular grid", kFlagNames, rare_from(1)},
    }};
    return kFactors;
}

int Forms::rare_count() const {
    int count = 0;
    for (std::size_t factor = 0; factor < kFactorCount; ++factor) {
        count += factors().at(factor).is_rare(levels.at(factor)) ? 1 : 0;
    }
    // An output like the input is no second form.
    return count - (get<Place>(Factor::kInput) >= Place::kNd && get(Factor::kInput) == get(Factor::kOutput) ? 1 : 0);
}

Forms forms_of(const Vector& vector) {
    return forms_of(vector, vector.input_placement(), vector.output_placement());
}

Forms forms_of(const Vector& vector, const Placement& input, const Placement& output) {
    const auto either = [&](const auto& holds) { return holds(input) || holds(output); };
    const Placement& sharded = input.is_sharded() ? input : output;
    Order order = Order::kNone;
    if (sharded.is_sharded()) {
        order = sharded.sharding().orientation == Orientation::kRowMajor ? Order::kRowMajor : Order::kColMajor;
    }
    SubCores sub_cores = SubCores::kNone;
    if (const std::optional<Grid>& grid = vector.sub_core_grids) {
        const bool partial = either([&](const Placement& side) { return leaves_out_a_core(*grid, side); });
        sub_cores = partial ? SubCores::kPartial : SubCores::kCovering;
    }
    const bool casts = vector.output == OutputMode::kPreallocated && vector.output_dtype &&
                       (vector.op == nullptr || vector.op->conversion == Conversion::kNone);
    return Forms{}
        .with(Factor::kLayout, vector.layout)
        .with(Factor::kInput, place_of(input))
        .with(Factor::kOutput, place_of(output))
        .with(Factor::kRelation, relation_of(input, output))
        .with(Factor::kOrder, order)
        .with(Factor::kUneven, either([](const Placement& side) { return side.is_sharded() && side.is_uneven(); }))
        .with(Factor::kPadded, either(is_padded))
        .with(Factor::kDtype, vector.dtype)
        .with(Factor::kDestination, casts ? Destination::kOtherDtype : static_cast<Destination>(vector.output))
        .with(Factor::kSmallTile, vector.tile != kUsualTile)
        .with(Factor::kSubCores, sub_cores)
        .with(Factor::kIrregularGrid,
              either([](const Placement& side) { return side.is_sharded() && !side.sharding().grid.is_plain(); }));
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
