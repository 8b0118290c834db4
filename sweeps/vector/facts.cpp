#include "sweeps/vector/facts.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include "kernels/ops/stored_values.h"
#include "sweeps/json/json_input.h"

namespace sweep {
namespace {

using Source = const FactSource&;

FactValue text(std::string_view value) {
    return std::string(value);
}

FactValue count(std::int64_t value) {
    return value;
}

FactValue flag(bool value) {
    return count(value ? 1 : 0);
}

FactValue scalar(Source source, std::size_t slot) {
    const double value = source.vector.params.at(slot);
    const std::vector<ScalarSpec>& specs = source.vector.op->scalars;
    if (slot < specs.size() && specs[slot].kind == ScalarKind::kJson) {
        const Json given = parse_json(stored_value(value).json);
        return given.is_number() ? FactValue{given.get<double>()} : FactValue{};
    }
    return slot < specs.size() && specs[slot].kind == ScalarKind::kNumber && !std::isnan(value) ? FactValue{value}
                                                                                                : FactValue{};
}

std::int64_t cores_used(const Placement& placement) {
    return placement.is_nd() ? std::min<std::int64_t>(placement.shard_count(), placement.sharding().grid.core_count())
                             : placement.shard_count();
}

// DRAM, L1, or the strategy.
std::string_view memory_kind(const Placement& placement) {
    return placement.is_sharded() ? name_of(placement.sharding().strategy) : name_of(placement.memory.buffer);
}

std::span<const Fact> input_facts() {
    static const std::vector<Fact> facts{
        {.name = "op",
         .type = FactType::kText,
         .words = "the op",
         .value = [](Source s) { return text(s.vector.op->name); },
         .likelihood = Likelihood::kHigh},
        {.name = "params",
         .type = FactType::kText,
         .words = "the scalars",
         .value = [](Source s) { return text(params_json(s.vector)); },
         .likelihood = Likelihood::kNever},
        {.name = "scalar",
         .type = FactType::kReal,
         .words = "the first scalar",
         .value = [](Source s) { return scalar(s, 0); },
         .likelihood = Likelihood::kRare},
        {.name = "second_scalar",
         .type = FactType::kReal,
         .words = "the second scalar",
         .value = [](Source s) { return scalar(s, 1); },
         .likelihood = Likelihood::kRare},
        {.name = "default_params",
         .type = FactType::kFlag,
         .words = "the scalars are the defaults",
         .value = [](Source s) { return flag(same_scalars(s.vector.params, s.vector.op->default_scalars())); },
         .opposite = "the scalars are not the defaults",
         .likelihood = Likelihood::kHigh},
        {.name = "composite",
         .type = FactType::kFlag,
         .words = "the op is composite",
         .value = [](Source s) { return flag(s.vector.op->implementation == Implementation::kComposite); },
         .opposite = "the op is one kernel",
         .likelihood = Likelihood::kRare},
        {.name = "dtype",
         .type = FactType::kText,
         .words = "the dtype",
         .value = [](Source s) { return text(name_of(s.vector.dtype)); },
         .likelihood = Likelihood::kHigh},
        {.name = "layout",
         .type = FactType::kText,
         .words = "the layout",
         .value = [](Source s) { return text(name_of(s.vector.layout)); },
         .likelihood = Likelihood::kHigh},
        {.name = "stimulus",
         .type = FactType::kText,
         .words = "the stimulus",
         .value = [](Source s) { return text(name_of(s.vector.stimulus.kind)); }},
        {.name = "seed",
         .type = FactType::kCount,
         .words = "the seed",
         .value = [](Source s) { return count(static_cast<std::int64_t>(s.vector.seed)); },
         .likelihood = Likelihood::kNever},
        {.name = "shape",
         .type = FactType::kText,
         .words = "the shape",
         .value = [](Source s) { return text(to_string(s.vector.shape)); },
         .likelihood = Likelihood::kNever},
        {.name = "rank",
         .type = FactType::kCount,
         .words = "the rank",
         .value = [](Source s) { return count(s.vector.shape.rank()); }},
        {.name = "batches",
         .type = FactType::kCount,
         .words = "the number of batches",
         .value = [](Source s) { return count(s.vector.shape.batches()); }},
        {.name = "height",
         .type = FactType::kCount,
         .words = "the height",
         .value = [](Source s) { return count(s.vector.shape.height()); }},
        {.name = "width",
         .type = FactType::kCount,
         .words = "the width",
         .value = [](Source s) { return count(s.vector.shape.width()); },
         .likelihood = Likelihood::kHigh},
        {.name = "total_height",
         .type = FactType::kCount,
         .words = "the height of all batches together",
         .value = [](Source s) { return count(s.vector.shape.rows()); }},
        {.name = "elements",
         .type = FactType::kCount,
         .words = "the number of elements",
         .value = [](Source s) { return count(s.vector.shape.elements()); }},
        {.name = "row_bytes",
         .type = FactType::kCount,
         .words = "the bytes in a row",
         .value = [](Source s) { return count(s.vector.shape.width() * element_bytes(s.vector.dtype)); },
         .likelihood = Likelihood::kRare},
        {.name = "tiles_down",
         .type = FactType::kCount,
         .words = "the number of tiles down",
         .value = [](Source s) { return count(divide_up(s.input.physical.height, kTileSide)); },
         .likelihood = Likelihood::kRare},
        {.name = "tiles_across",
         .type = FactType::kCount,
         .words = "the number of tiles across",
         .value = [](Source s) { return count(divide_up(s.input.physical.width, kTileSide)); },
         .likelihood = Likelihood::kRare},
        {.name = "tiles",
         .type = FactType::kCount,
         .words = "the number of tiles",
         .value =
             [](Source s) { return count(divide_up(s.input.physical.height * s.input.physical.width, kTileElements)); },
         .likelihood = Likelihood::kRare},
        {.name = "padded",
         .type = FactType::kFlag,
         .words = "tiles are padded",
         .value =
             [](Source s) {
                 return flag(s.input.physical.height * s.input.physical.width != s.vector.shape.elements());
             },
         .opposite = "no tile is padded"},
        {.name = "memory",
         .type = FactType::kText,
         .words = "the memory",
         .value = [](Source s) { return text(memory_kind(s.input)); },
         .likelihood = Likelihood::kLow},
        {.name = "sharded",
         .type = FactType::kFlag,
         .words = "the input is sharded",
         .value = [](Source s) { return flag(s.input.is_sharded()); },
         .opposite = "the input is interleaved",
         .likelihood = Likelihood::kHigh},
        {.name = "strategy",
         .type = FactType::kText,
         .words = "the strategy",
         .value = [](Source s) { return text(name_of(s.input.sharding().strategy)); },
         .likelihood = Likelihood::kHigh,
         .needs_shards = true},
        {.name = "orientation",
         .type = FactType::kText,
         .words = "the orientation",
         .value = [](Source s) { return text(name_of(s.input.sharding().orientation)); },
         .likelihood = Likelihood::kHigh,
         .needs_shards = true},
        {.name = "hw_as_shard_shape",
         .type = FactType::kFlag,
         .words = "the last two dimensions are the shard",
         .value = [](Source s) { return flag(s.input.sharding().hw_as_shard_shape); },
         .opposite = "hw_as_shard_shape is off",
         .needs_shards = true},
        {.name = "tile_layout",
         .type = FactType::kFlag,
         .words = "tile_layout is set",
         .value = [](Source s) { return flag(s.input.sharding().tile_layout); },
         .opposite = "tile_layout is off",
         .needs_shards = true},
        {.name = "explicit_shard",
         .type = FactType::kFlag,
         .words = "the shard shape is given",
         .value = [](Source s) { return flag(s.input.sharding().shard_shape.has_value()); },
         .opposite = "the helper works out the shard shape",
         .needs_shards = true},
        {.name = "grid_y",
         .type = FactType::kCount,
         .words = "the grid's height",
         .value = [](Source s) { return count(s.input.sharding().grid.bounds().rows()); },
         .needs_shards = true},
        {.name = "grid_x",
         .type = FactType::kCount,
         .words = "the grid's width",
         .value = [](Source s) { return count(s.input.sharding().grid.bounds().columns()); },
         .needs_shards = true},
        {.name = "grid_cores",
         .type = FactType::kCount,
         .words = "the number of cores in the grid",
         .value = [](Source s) { return count(s.input.sharding().grid.core_count()); },
         .needs_shards = true},
        {.name = "grid_ranges",
         .type = FactType::kCount,
         .words = "the number of core ranges",
         .value = [](Source s) { return count(std::ssize(s.input.sharding().grid.ranges)); },
         .needs_shards = true},
        {.name = "grid_offset",
         .type = FactType::kFlag,
         .words = "the grid starts away from core (0,0)",
         .value = [](Source s) { return flag(s.input.sharding().grid.bounds().start != Core{}); },
         .opposite = "the grid starts at core (0,0)",
         .needs_shards = true},
        {.name = "shard_height",
         .type = FactType::kCount,
         .words = "the shard height",
         .value = [](Source s) { return count(s.input.shard.height); },
         .needs_shards = true},
        {.name = "shard_width",
         .type = FactType::kCount,
         .words = "the shard width",
         .value = [](Source s) { return count(s.input.shard.width); },
         .needs_shards = true},
        {.name = "shard_elements",
         .type = FactType::kCount,
         .words = "the number of elements in a shard",
         .value = [](Source s) { return count(s.input.shard.height * s.input.shard.width); },
         .needs_shards = true},
        {.name = "shards_down",
         .type = FactType::kCount,
         .words = "the number of shards down",
         .value = [](Source s) { return count(s.input.shards_down); },
         .needs_shards = true},
        {.name = "shards_across",
         .type = FactType::kCount,
         .words = "the number of shards across",
         .value = [](Source s) { return count(s.input.shards_across); },
         .likelihood = Likelihood::kHigh,
         .needs_shards = true},
        {.name = "cores_used",
         .type = FactType::kCount,
         .words = "the number of cores used",
         .value = [](Source s) { return count(cores_used(s.input)); },
         .needs_shards = true},
        {.name = "idle_cores",
         .type = FactType::kCount,
         .words = "the number of idle cores",
         .value = [](Source s) { return count(s.input.sharding().grid.core_count() - cores_used(s.input)); },
         .needs_shards = true},
        {.name = "height_remainder",
         .type = FactType::kCount,
         .words = "the number of rows in a partial last shard",
         .value = [](Source s) { return count(s.input.remainder().height); },
         .needs_shards = true},
        {.name = "width_remainder",
         .type = FactType::kCount,
         .words = "the number of columns in a partial last shard",
         .value = [](Source s) { return count(s.input.remainder().width); },
         .needs_shards = true},
        {.name = "uneven",
         .type = FactType::kFlag,
         .words = "the shards are uneven",
         .value = [](Source s) { return flag(s.input.is_uneven()); },
         .opposite = "the shards are even",
         .likelihood = Likelihood::kHigh,
         .needs_shards = true},
        {.name = "pages_down",
         .type = FactType::kCount,
         .words = "the number of pages down in a shard",
         .value = [](Source s) { return count(s.input.pages_in_shard().height); },
         .likelihood = Likelihood::kHigh,
         .needs_shards = true},
        {.name = "pages_across",
         .type = FactType::kCount,
         .words = "the number of pages across in a shard",
         .value = [](Source s) { return count(s.input.pages_in_shard().width); },
         .needs_shards = true},
        {.name = "shard_pages",
         .type = FactType::kCount,
         .words = "the number of pages in a shard",
         .value = [](Source s) { return count(s.input.pages_in_shard().height * s.input.pages_in_shard().width); },
         .needs_shards = true},
        {.name = "page_bytes",
         .type = FactType::kCount,
         .words = "the bytes in a page",
         .value = [](Source s) { return count(s.input.page_bytes()); },
         .likelihood = Likelihood::kRare},
        {.name = "shard_row_bytes",
         .type = FactType::kCount,
         .words = "the bytes in a row of a shard",
         .value = [](Source s) { return count(s.input.shard.width * element_bytes(s.input.dtype)); },
         .likelihood = Likelihood::kRare,
         .needs_shards = true},
        {.name = "l1_bytes",
         .type = FactType::kCount,
         .words = "the bytes of L1 on a core",
         .value = [](Source s) { return count(s.input.shard_bytes()); },
         .likelihood = Likelihood::kRare,
         .needs_shards = true},
        {.name = "output_differs",
         .type = FactType::kFlag,
         .words = "the output's memory config differs from the input's",
         .value = [](Source s) { return flag(s.input.memory != s.output.memory); },
         .opposite = "the output has the input's memory config"},
        {.name = "output_memory",
         .type = FactType::kText,
         .words = "the output's memory",
         .value = [](Source s) { return text(memory_kind(s.output)); },
         .likelihood = Likelihood::kRare},
        {.name = "output_orientation",
         .type = FactType::kText,
         .words = "the output's orientation",
         .value =
             [](Source s) {
                 return s.output.is_sharded() ? text(name_of(s.output.sharding().orientation)) : FactValue{};
             },
         .likelihood = Likelihood::kRare,
         .needs_output_shards = true},
        {.name = "output_uneven",
         .type = FactType::kFlag,
         .words = "the output's shards are uneven",
         .value = [](Source s) { return s.output.is_sharded() ? flag(s.output.is_uneven()) : FactValue{}; },
         .opposite = "the output's shards are even",
         .likelihood = Likelihood::kLow,
         .needs_output_shards = true},
        {.name = "output_same_grid",
         .type = FactType::kFlag,
         .words = "the output has the input's grid",
         .value =
             [](Source s) {
                 // A grid in DRAM names banks, not cores.
                 const bool on_cores = s.input.memory.buffer == Buffer::kL1 && s.output.memory.buffer == Buffer::kL1;
                 return flag(on_cores && s.output.is_sharded() && s.output.sharding().grid == s.input.sharding().grid);
             },
         .opposite = "the output is not on the input's grid",
         .needs_shards = true},
        {.name = "output_moved",
         .type = FactType::kFlag,
         .words = "the output's shards lie differently from the input's",
         .value =
             [](Source s) {
                 return flag(s.input.shard != s.output.shard || s.input.shard_cores() != s.output.shard_cores());
             },
         .opposite = "the output's shards lie as the input's do",
         .needs_shards = true},
    };
    return facts;
}

}  // namespace

std::span<const Fact> vector_facts() {
    static const std::vector<Fact> facts = [] {
        std::vector<Fact> all(input_facts().begin(), input_facts().end());
        std::ranges::move(call_facts(input_facts()), std::back_inserter(all));
        return all;
    }();
    return facts;
}

std::vector<FactValue> facts_of(const Vector& vector) {
    const FactSource source{vector, vector.input_placement(), vector.output_placement()};
    std::vector<FactValue> values;
    values.reserve(vector_facts().size());
    for (const Fact& fact : vector_facts()) {
        values.push_back(fact.of(source));
    }
    return values;
}

}  // namespace sweep
