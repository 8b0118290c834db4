#include "sweeps/vector/facts.h"

#include <cmath>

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
    return slot < source.vector.op->scalars.size() && !std::isnan(value) ? FactValue{value} : FactValue{};
}

// DRAM, L1, or the strategy.
std::string_view memory_kind(const Placement& placement) {
    return placement.is_sharded() ? name_of(placement.sharding().strategy) : name_of(placement.memory.buffer);
}

template <auto Value>
FactValue if_sharded(Source source) {
    return source.input.is_sharded() ? Value(source) : FactValue{};
}

}  // namespace

// These are columns of the database: a change here needs a migration (results/store/schema.cpp).
std::span<const Fact> vector_facts() {
    static const std::vector<Fact> facts{
        {"op", FactType::kText, "the op", [](Source s) { return text(s.vector.op->name); }},
        {"params", FactType::kText, "the scalars", [](Source s) { return text(params_json(s.vector)); }},
        {"scalar", FactType::kReal, "the first scalar", [](Source s) { return scalar(s, 0); }},
        {"second_scalar", FactType::kReal, "the second scalar", [](Source s) { return scalar(s, 1); }},
        {"default_params", FactType::kFlag, "the scalars are the defaults",
         [](Source s) { return flag(same_scalars(s.vector.params, s.vector.op->default_scalars())); },
         "the scalars are not the defaults"},
        {"composite", FactType::kFlag, "the op is composite",
         [](Source s) { return flag(s.vector.op->implementation == Implementation::kComposite); },
         "the op is one kernel"},
        {"dtype", FactType::kText, "the dtype", [](Source s) { return text(name_of(s.vector.dtype)); }},
        {"layout", FactType::kText, "the layout", [](Source s) { return text(name_of(s.vector.layout)); }},
        {"stimulus", FactType::kText, "the stimulus", [](Source s) { return text(name_of(s.vector.stimulus.kind)); }},
        {"seed", FactType::kCount, "the seed",
         [](Source s) { return count(static_cast<std::int64_t>(s.vector.seed)); }},
        {"shape", FactType::kText, "the shape", [](Source s) { return text(to_string(s.vector.shape)); }},
        {"rank", FactType::kCount, "the rank", [](Source s) { return count(s.vector.shape.rank()); }},
        {"batches", FactType::kCount, "the number of batches",
         [](Source s) { return count(s.vector.shape.batches()); }},
        {"height", FactType::kCount, "the height", [](Source s) { return count(s.vector.shape.height()); }},
        {"width", FactType::kCount, "the width", [](Source s) { return count(s.vector.shape.width()); }},
        {"total_height", FactType::kCount, "the height of all batches together",
         [](Source s) { return count(s.vector.shape.rows()); }},
        {"elements", FactType::kCount, "the number of elements",
         [](Source s) { return count(s.vector.shape.elements()); }},
        {"row_bytes", FactType::kCount, "the bytes in a row",
         [](Source s) { return count(s.vector.shape.width() * element_bytes(s.vector.dtype)); }},
        {"tiles_down", FactType::kCount, "the number of tiles down",
         [](Source s) { return count(divide_up(s.input.physical.height, kTileSide)); }},
        {"tiles_across", FactType::kCount, "the number of tiles across",
         [](Source s) { return count(divide_up(s.input.physical.width, kTileSide)); }},
        {"tiles", FactType::kCount, "the number of tiles",
         [](Source s) { return count(divide_up(s.input.physical.height * s.input.physical.width, kTileElements)); }},
        {"padded", FactType::kFlag, "tiles are padded",
         [](Source s) { return flag(s.input.physical.height * s.input.physical.width != s.vector.shape.elements()); },
         "no tile is padded"},
        {"memory", FactType::kText, "the memory", [](Source s) { return text(memory_kind(s.input)); }},
        {"sharded", FactType::kFlag, "the input is sharded", [](Source s) { return flag(s.input.is_sharded()); },
         "the input is interleaved"},
        {"strategy", FactType::kText, "the strategy",
         if_sharded<[](Source s) { return text(name_of(s.input.sharding().strategy)); }>},
        {"orientation", FactType::kText, "the orientation",
         if_sharded<[](Source s) { return text(name_of(s.input.sharding().orientation)); }>},
        {"hw_as_shard_shape", FactType::kFlag, "the last two dimensions are the shard",
         if_sharded<[](Source s) { return flag(s.input.sharding().hw_as_shard_shape); }>, "hw_as_shard_shape is off"},
        {"tile_layout", FactType::kFlag, "tile_layout is set",
         if_sharded<[](Source s) { return flag(s.input.sharding().tile_layout); }>, "tile_layout is off"},
        {"explicit_shard", FactType::kFlag, "the shard shape is given",
         if_sharded<[](Source s) { return flag(s.input.sharding().shard_shape.has_value()); }>,
         "the helper works out the shard shape"},
        {"grid_y", FactType::kCount, "the grid's height",
         if_sharded<[](Source s) { return count(s.input.sharding().grid.bounds().rows()); }>},
        {"grid_x", FactType::kCount, "the grid's width",
         if_sharded<[](Source s) { return count(s.input.sharding().grid.bounds().columns()); }>},
        {"grid_cores", FactType::kCount, "the number of cores in the grid",
         if_sharded<[](Source s) { return count(s.input.sharding().grid.core_count()); }>},
        {"grid_ranges", FactType::kCount, "the number of core ranges",
         if_sharded<[](Source s) { return count(std::ssize(s.input.sharding().grid.ranges)); }>},
        {"grid_offset", FactType::kFlag, "the grid starts away from core (0,0)",
         if_sharded<[](Source s) { return flag(s.input.sharding().grid.bounds().start != Core{}); }>,
         "the grid starts at core (0,0)"},
        {"shard_height", FactType::kCount, "the shard height",
         if_sharded<[](Source s) { return count(s.input.shard.height); }>},
        {"shard_width", FactType::kCount, "the shard width",
         if_sharded<[](Source s) { return count(s.input.shard.width); }>},
        {"shard_elements", FactType::kCount, "the number of elements in a shard",
         if_sharded<[](Source s) { return count(s.input.shard.height * s.input.shard.width); }>},
        {"shards_down", FactType::kCount, "the number of shards down",
         if_sharded<[](Source s) { return count(s.input.shards_down); }>},
        {"shards_across", FactType::kCount, "the number of shards across",
         if_sharded<[](Source s) { return count(s.input.shards_across); }>},
        {"cores_used", FactType::kCount, "the number of cores used",
         if_sharded<[](Source s) { return count(s.input.shard_count()); }>},
        {"idle_cores", FactType::kCount, "the number of idle cores",
         if_sharded<[](Source s) { return count(s.input.sharding().grid.core_count() - s.input.shard_count()); }>},
        {"height_remainder", FactType::kCount, "the number of rows in a partial last shard",
         if_sharded<[](Source s) { return count(s.input.remainder().height); }>},
        {"width_remainder", FactType::kCount, "the number of columns in a partial last shard",
         if_sharded<[](Source s) { return count(s.input.remainder().width); }>},
        {"uneven", FactType::kFlag, "the shards are uneven",
         if_sharded<[](Source s) { return flag(s.input.is_uneven()); }>, "the shards are even"},
        {"pages_down", FactType::kCount, "the number of pages down in a shard",
         if_sharded<[](Source s) { return count(s.input.pages_in_shard().height); }>},
        {"pages_across", FactType::kCount, "the number of pages across in a shard",
         if_sharded<[](Source s) { return count(s.input.pages_in_shard().width); }>},
        {"shard_pages", FactType::kCount, "the number of pages in a shard",
         if_sharded<[](Source s) { return count(s.input.pages_in_shard().height * s.input.pages_in_shard().width); }>},
        {"page_bytes", FactType::kCount, "the bytes in a page", [](Source s) { return count(s.input.page_bytes()); }},
        {"shard_row_bytes", FactType::kCount, "the bytes in a row of a shard",
         if_sharded<[](Source s) { return count(s.input.shard.width * element_bytes(s.vector.dtype)); }>},
        {"l1_bytes", FactType::kCount, "the bytes of L1 on a core",
         if_sharded<[](Source s) { return count(s.input.shard_bytes()); }>},
        {"output_differs", FactType::kFlag, "the output's memory config differs from the input's",
         [](Source s) { return flag(s.input.memory != s.output.memory); }, "the output has the input's memory config"},
        {"output_memory", FactType::kText, "the output's memory", [](Source s) { return text(memory_kind(s.output)); }},
        {"output_orientation", FactType::kText, "the output's orientation",
         [](Source s) { return s.output.is_sharded() ? text(name_of(s.output.sharding().orientation)) : FactValue{}; }},
        {"output_uneven", FactType::kFlag, "the output's shards are uneven",
         [](Source s) { return s.output.is_sharded() ? flag(s.output.is_uneven()) : FactValue{}; },
         "the output's shards are even"},
        {"output_same_grid", FactType::kFlag, "the output has the input's grid", if_sharded<[](Source s) {
             return flag(s.output.is_sharded() && s.output.sharding().grid == s.input.sharding().grid);
         }>,
         "the output is not on the input's grid"},
        {"output_moved", FactType::kFlag, "the output's shards lie differently from the input's",
         if_sharded<[](Source s) {
             return flag(s.input.shard != s.output.shard || s.input.shard_cores() != s.output.shard_cores());
         }>,
         "the output's shards lie as the input's do"},
    };
    return facts;
}

std::vector<FactValue> facts_of(const Vector& vector) {
    const FactSource source{vector, vector.input_placement(), vector.output_placement()};
    std::vector<FactValue> values;
    values.reserve(vector_facts().size());
    for (const Fact& fact : vector_facts()) {
        values.push_back(fact.value(source));
    }
    return values;
}

}  // namespace sweep
