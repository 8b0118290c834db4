#include "sweeps/suites/expansion.h"

#include <algorithm>
#include <cmath>

#include "kernels/inputs/slices.h"
#include "shard_spec/shardings.h"
#include "sweeps/releases/legality.h"
#include "sweeps/suites/forms.h"

namespace sweep {
namespace {

const std::vector<DType> kUsualDtypes = [] {
    std::vector<DType> usual;
    for (std::size_t index = 0; index < kDTypes.size(); ++index) {
        if (kDTypes.at(index).usual) {
            usual.push_back(static_cast<DType>(index));
        }
    }
    return usual;
}();

template <typename Items, typename Item>
bool contains(const Items& items, const Item& item) {
    return std::ranges::find(items, item) != items.end();
}

template <typename Items, typename Predicate>
std::vector<DType> dtypes_where(const Items& dtypes, Predicate keep) {
    std::vector<DType> kept;
    std::ranges::copy_if(dtypes, std::back_inserter(kept), keep);
    return kept;
}

// The draws step through the lists as an odometer does, the strategy fastest.
Recipe recipe_of(const Group& group, std::int64_t index) {
    std::int64_t rest = index;
    const auto step = [&rest](const auto& values) {
        const std::int64_t place = rest % std::ssize(values);
        rest /= std::ssize(values);
        return values[place];
    };
    Recipe recipe{.kind = group.kind, .sizes = group.sizes, .form = index};
    if (group.kind == SpecKind::kInterleaved) {
        recipe.strategy = Strategy::kBlock;
        recipe.buffer = step(group.buffers);
        recipe.rank = step(group.ranks);
    } else {
        recipe.strategy = step(group.strategies);
        recipe.orientation = step(group.orientations);
        recipe.rank = step(group.ranks);
        recipe.tile_layout = step(group.tile_layout);
        recipe.buffer = group.buffers[(index + index / 6) % std::ssize(group.buffers)];
    }
    recipe.layout = group.tensor ? group.tensor->layout : step(group.layouts);
    return recipe;
}

std::vector<DType> dtypes_of(const Group& group, const UnaryOp& op, Layout layout, const Expansion& expansion,
                             Random random) {
    const std::vector<DType>& asked = expansion.dtypes;
    const auto is_asked = [&](DType dtype) { return asked.empty() || contains(asked, dtype); };
    const auto is_original = [&](DType dtype) { return op.takes(dtype) && !contains(op.added_dtypes, dtype); };
    if (group.refused_dtypes) {
        return dtypes_where(kUsualDtypes, [&](DType dtype) { return !is_original(dtype) && is_asked(dtype); });
    }
    if (!group.dtypes.empty()) {
        return dtypes_where(group.dtypes,
                            [&](DType dtype) { return asked.empty() ? op.takes(dtype) : is_asked(dtype); });
    }
    const auto suits_layout = [&](DType dtype) { return layout == Layout::kTile || !is_block_float(dtype); };
    if (!asked.empty()) {
        return dtypes_where(asked, suits_layout);
    }
    const auto usual =
        dtypes_where(kUsualDtypes, [&](DType dtype) { return is_original(dtype) && suits_layout(dtype); });
    if (usual.empty()) {
        return {};
    }
    std::vector<DType> drawn{random.pick(usual)};
    for (const DType dtype : op.added_dtypes) {
        // A suite that keeps to legal vectors is a short one.
        if (!expansion.suite.legal_only && random.one_in(std::ssize(usual)) && suits_layout(dtype)) {
            drawn.push_back(dtype);
        }
    }
    return drawn;
}

bool counts_as_legal(const Vector& vector, const Chip& chip) {
    return !first_broken_rule(vector, {chip});
}

bool holds_scalars(DType dtype, const UnaryOp& op, const Scalars& scalars) {
    if (!is_integer(dtype) || !op.takes(dtype)) {
        return true;
    }
    for (std::size_t slot = 0; slot < op.scalars.size(); ++slot) {
        const auto value = scalars.at(slot);
        if (op.scalars[slot].kind == ScalarKind::kNumber && (value < static_cast<double>(least_integer(dtype)) ||
                                                             value > static_cast<double>(greatest_integer(dtype)))) {
            return false;
        }
    }
    return !op.has_fraction(scalars);
}

std::vector<Scalars> scalars_of(ScalarChoice choice, const UnaryOp& op, DType dtype, Random random) {
    if (choice == ScalarChoice::kHard) {
        std::vector<Scalars> all = scalars_of(ScalarChoice::kEach, op, dtype, random);
        std::ranges::copy_if(op.hard_scalars, std::back_inserter(all),
                             [&](const Scalars& hard) { return holds_scalars(dtype, op, hard); });
        if (const std::optional<Scalars> none = op.without_scalars()) {
            all.push_back(*none);
        }
        return all;
    }
    if (op.other_scalars.empty() || choice == ScalarChoice::kDefault ||
        (choice == ScalarChoice::kMixed && random.one_in(2))) {
        return {op.default_scalars()};
    }
    if (choice != ScalarChoice::kEach && choice != ScalarChoice::kRetyped) {
        return {random.pick(op.other_scalars)};
    }
    std::vector<Scalars> each{op.default_scalars()};
    each.insert(each.end(), op.other_scalars.begin(), op.other_scalars.end());
    return each;
}

// Integers and block floats have no NaN, infinity, -0 or subnormal.
bool can_hold(DType dtype, Stimulus::Kind kind) {
    using enum Stimulus::Kind;
    return has_special_values(dtype) || kind == kDefault || kind == kUniform || kind == kExtremes ||
           kind == kMagnitudes || kind == kRecorded;
}

void take_with_stimuli(const Suite& suite, const std::vector<Stimulus>& stimuli, const Vector& vector,
                       const VectorSink& take) {
    const auto domain = suite.domains.find(vector.op->name);
    for (const Stimulus& stimulus : stimuli) {
        if (can_hold(vector.dtype, stimulus.kind)) {
            Vector copy = vector;
            copy.stimulus = stimulus;
            if (domain != suite.domains.end() && !stimulus.range && !stimulus.covers_dtype()) {
                copy.stimulus.range = domain->second;
            }
            for (std::int64_t slice = 1; stimulus == Stimulus{Stimulus::Kind::kSlice} && slice < kSlices; ++slice) {
                copy.seed = slice - 1;
                take(Vector(copy));
                copy.seed = slice;
            }
            take(std::move(copy));
        }
    }
}

// An op that converts gets a given tensor for each dtype that it can make, and a drawn one for one of them.
std::vector<Vector> tensors_of(const Group& group, const UnaryOp& op, const Recipe& recipe, const Chip& chip,
                               Random& random) {
    std::vector<Vector> vectors;
    if (!group.tensor) {
        for (TensorSpec& spec : draw_specs(recipe, chip, random)) {
            vectors.push_back(with_op({.shape = std::move(spec.shape),
                                       .dtype = recipe.dtype,
                                       .layout = spec.layout,
                                       .memory = std::move(spec.memory),
                                       .output_memory = std::move(spec.output_memory)},
                                      op, random));
        }
        return vectors;
    }
    Vector given = *group.tensor;
    given.op = &op;
    given.dtype = recipe.dtype;
    std::vector<DType> targets =
        given.output_dtype ? std::vector<DType>{} : conversions_of(op, given.dtype, given.layout);
    // Only a vector that is about values tries each conversion.
    const bool about_values =
        std::ranges::any_of(group.stimuli, [](const Stimulus& each) { return each != Stimulus{}; });
    targets.resize(about_values ? targets.size() : std::min<std::size_t>(targets.size(), 1));
    for (const DType target : targets) {
        vectors.emplace_back(given).output_dtype = target;
    }
    given.output_dtype = given.output_dtype == given.dtype ? std::nullopt : given.output_dtype;
    return vectors.empty() ? std::vector{given} : vectors;
}

// TT-NN may take another path for 2 than for 2.0. A gradient's scalars are all converted to float before it starts.
bool give_other_type(Vector& vector, Random& random) {
    factors().at(static_cast<std::size_t>(Factor::kRetyped)).give(vector, 1, random);
    return !vector.op->is_gradient() && !scalar_types_json(vector).empty();
}

void expand_group(const Expansion& expansion, const Group& group, const UnaryOp& op, const VectorSink& take) {
    enum Stream : std::uint8_t { kSpecs, kDtypes, kScalars };
    const Random streams = Random(expansion.seed).fork(group.salt);
    for (std::int64_t index = 0; index < group.count; ++index) {
        const Random draw = streams.fork(index);
        Recipe recipe = recipe_of(group, index);
        // Near misses choose their own layout.
        const bool any_layout = group.kind == SpecKind::kNearMiss && expansion.dtypes.empty();
        for (const DType dtype :
             dtypes_of(group, op, any_layout ? Layout::kRowMajor : recipe.layout, expansion, draw.fork(kDtypes))) {
            recipe.dtype = dtype;
            Random random = draw.fork(kSpecs);
            for (Vector& vector : tensors_of(group, op, recipe, expansion.chip, random)) {
                vector.seed = expansion.seed;
                for (const Scalars& params : scalars_of(group.scalars, op, dtype, draw.fork(kScalars))) {
                    vector.params = params;
                    if (group.scalars == ScalarChoice::kRetyped && !give_other_type(vector, random)) {
                        continue;
                    }
                    if (!expansion.suite.legal_only || counts_as_legal(vector, expansion.chip)) {
                        take_with_stimuli(expansion.suite, group.stimuli, vector, take);
                    }
                }
            }
        }
    }
}

// One for each shard shape, on the smallest grid that gives it; of those, `most` spread out from the finest cut.
std::vector<Memory> legal_shardings(Vector vector, Strategy strategy, Orientation orientation, const Chip& chip,
                                    std::int64_t most) {
    std::vector<Extent> shards;
    std::vector<Memory> legal;
    for (Sharding& sharding : candidate_shardings(vector.shape, vector.layout, strategy, orientation, chip)) {
        vector.memory = Memory::sharded(std::move(sharding));
        const Extent shard = vector.input_placement().shard;
        if (!contains(shards, shard) && counts_as_legal(vector, chip)) {
            shards.push_back(shard);
            legal.push_back(vector.memory);
        }
    }
    const std::int64_t count = std::min(most, std::ssize(legal));
    std::vector<Memory> spread;
    spread.reserve(count);
    for (std::int64_t i = 0; i < count; ++i) {
        spread.push_back(legal[std::ssize(legal) - 1 - i * std::ssize(legal) / count]);
    }
    return spread;
}

void take_shardings(const Expansion& expansion, Vector vector, const VectorSink& take) {
    const Group every;
    bool any = false;
    const std::vector<Layout> layouts =
        expansion.layouts.empty() ? std::vector{Layout::kTile, Layout::kRowMajor} : expansion.layouts;
    for (const Layout layout : layouts) {
        vector.layout = layout;
        for (const Strategy strategy : every.strategies) {
            for (const Orientation orientation : every.orientations) {
                for (Memory& memory : legal_shardings(vector, strategy, orientation, expansion.chip,
                                                      expansion.suite.shardings_per_shape)) {
                    vector.memory = std::move(memory);
                    take(Vector(vector));
                    any = true;
                }
            }
        }
    }
    if (!any) {
        vector.layout = layouts.front();
        vector.memory = Memory::sharded(
            candidate_shardings(vector.shape, vector.layout, Strategy::kBlock, Orientation::kRowMajor, expansion.chip)
                .back());
        take(std::move(vector));
    }
}

}  // namespace

void Expansion::expand_suite(const UnaryOp& op, Designs& designs, const VectorSink& take) const {
    for (const Group& group : suite.groups) {
        const auto is_wanted = [&](bool has_shards) {
            return (has_shards ? sharded : interleaved) || (!sharded && !interleaved && !group.on_request);
        };
        if (op.cost > group.max_cost.value_or(op.cost)) {
            continue;
        }
        if (group.design) {
            for (Vector& vector : designs.vectors_of(*group.design, op)) {
                if (is_wanted(vector.memory.sharding.has_value())) {
                    take_with_stimuli(suite, group.stimuli, vector, take);
                }
            }
        } else if (is_wanted(group.is_sharded())) {
            expand_group(*this, group, op, take);
        }
    }
}

void Expansion::expand_shape(const UnaryOp& op, const Scalars& params, const Shape& shape,
                             const VectorSink& take) const {
    std::vector<Stimulus> stimuli;
    for (const Group& group : suite.groups) {
        for (const Stimulus& stimulus : group.stimuli) {
            if (!group.included && !contains(stimuli, stimulus)) {
                stimuli.push_back(stimulus);
            }
        }
    }
    const VectorSink take_each = [&](Vector&& vector) { take_with_stimuli(suite, stimuli, vector, take); };
    const DType usual = op.takes(DType::kBfloat16) ? DType::kBfloat16 : op.dtypes.front();
    for (const DType dtype : dtypes.empty() ? std::vector{usual} : dtypes) {
        const auto in = [&](Buffer buffer, Layout layout) {
            return Vector{.op = &op,
                          .params = params,
                          .shape = shape,
                          .dtype = dtype,
                          .layout = layout,
                          .memory = {buffer},
                          .seed = seed};
        };
        for (const Layout layout : layouts.empty() ? std::vector{Layout::kTile} : layouts) {
            if (interleaved || !sharded) {
                take_each(in(Buffer::kDram, layout));
            }
            if (interleaved) {
                take_each(in(Buffer::kL1, layout));
            }
        }
        if (sharded) {
            take_shardings(*this, in(Buffer::kL1, Layout::kTile), take_each);
        }
    }
}

}  // namespace sweep
