// The facts of a vector's output, of how it differs from the input, and of the forms of the call.
#include <fmt/format.h>

#include <algorithm>
#include "sweeps/vector/facts.h"
#include "sweeps/vector/forms.h"

namespace sweep {
namespace {

// A fact has no chip, so the pages of an interleaved tensor are counted for an n150's cores.
constexpr std::int64_t kUsualCores = 64;

std::int64_t page_count(const Placement& placement) {
    const Extent page = placement.is_tiled() ? placement.tile : Extent{1, placement.shard.width};
    return divide_up(placement.physical.height, page.height) * divide_up(placement.physical.width, page.width);
}

FactValue as_flag_fact(bool value) {
    return std::int64_t{value ? 1 : 0};
}

template <Factor kFactor>
FactValue form_name(const FactSource& source) {
    return std::string(forms_of(source.vector, source.input, source.output).name(kFactor));
}

FactValue earlier_difference(const FactSource& source) {
    const Vector& vector = source.vector;
    for (const Vector& earlier : vector.after) {
        for (const auto& [name, differs] : {std::pair("op", earlier.op != vector.op),
                                            {"shape", earlier.shape != vector.shape},
                                            {"memory", earlier.memory != vector.memory},
                                            {"dtype", earlier.dtype != vector.dtype},
                                            {"scalars", !same_scalars(earlier.params, vector.params)},
                                            {"output", true}}) {
            if (differs) {
                return name;
            }
        }
    }
    return "none";
}

bool misses_a_shard(const Grid& sub_cores, const Placement& placement) {
    if (!placement.is_sharded() || placement.memory.buffer != Buffer::kL1) {
        return false;
    }
    // Not shard_cores(), which for ND is as long as there are shards.
    std::vector<Core> used = placement.sharding().grid.cores(placement.sharding().orientation);
    used.resize(std::min<std::int64_t>(std::ssize(used), placement.shard_count()));
    return !sub_cores.has_all(used);
}

bool runs_as_binary(const Vector& vector) {
    const UnaryOp& op = *vector.op;
    return vector.fused != Fusion::kNone || op.is_gradient() || (op.is_binary != nullptr && op.is_binary(vector.dtype));
}

// The input's facts about shards, asked of the output.
void add_mirrored(std::span<const Fact> of_input, std::vector<Fact>& facts) {
    struct Mirror {
        std::string_view name;
        std::string_view words;
    };
    static constexpr auto kMirrors = std::to_array<Mirror>({
        {"output_strategy", "the output's strategy"},
        {"output_grid_y", "the height of the output's grid"},
        {"output_grid_x", "the width of the output's grid"},
        {"output_grid_cores", "the number of cores in the output's grid"},
        {"output_grid_ranges", "the number of the output's core ranges"},
        {"output_shard_height", "the output's shard height"},
        {"output_shard_width", "the output's shard width"},
        {"output_shard_elements", "the number of elements in a shard of the output"},
        {"output_shards_down", "the number of the output's shards down"},
        {"output_shards_across", "the number of the output's shards across"},
        {"output_cores_used", "the number of cores that the output uses"},
        {"output_idle_cores", "the number of idle cores in the output's grid"},
        {"output_height_remainder", "the number of rows in the output's partial last shard"},
        {"output_width_remainder", "the number of columns in the output's partial last shard"},
        {"output_pages_down", "the number of pages down in a shard of the output"},
        {"output_pages_across", "the number of pages across in a shard of the output"},
        {"output_shard_pages", "the number of pages in a shard of the output"},
        {"output_page_bytes", "the bytes in a page of the output"},
        {"output_shard_row_bytes", "the bytes in a row of a shard of the output"},
        {"output_l1_bytes", "the bytes of L1 that the output takes on a core"},
    });
    constexpr std::size_t kPrefixLength = std::string_view("output_").size();
    for (const auto& [name, words] : kMirrors) {
        const Fact& original = *std::ranges::find(of_input, name.substr(kPrefixLength), &Fact::name);
        const auto value = [&original](const FactSource& source) {
            return original.needs_shards && !source.output.is_sharded()
                       ? FactValue{}
                       : original.value({source.vector, source.output, source.output});
        };
        facts.push_back({name, original.type, words, value, {}, Likelihood::kRare, false, original.needs_shards});
    }
}

// The forms that a program's calls have, and a fresh tensor alone does not.
void add_program_forms(std::vector<Fact>& facts) {
    using Source = const FactSource&;
    facts.insert(facts.end(),
                 {
                     {.name = "own_padding",
                      .type = FactType::kFlag,
                      .words = "the input has more padding than the least, or a value in it",
                      .value = [](Source s) { return as_flag_fact(s.vector.has_own_padding()); },
                      .opposite = "any padding is the least, and holds zeros"},
                     {.name = "extra_rows",
                      .type = FactType::kCount,
                      .words = "the number of rows of padding beyond the least",
                      .value = [](Source s) { return s.vector.extra_padding.height; },
                      .likelihood = Likelihood::kLow},
                     {.name = "extra_columns",
                      .type = FactType::kCount,
                      .words = "the number of columns of padding beyond the least",
                      .value = [](Source s) { return s.vector.extra_padding.width; },
                      .likelihood = Likelihood::kLow},
                     {.name = "filled_padding",
                      .type = FactType::kFlag,
                      .words = "the padding holds another value than 0",
                      .value = [](Source s) { return as_flag_fact(s.vector.pad_value != 0); },
                      .opposite = "any padding holds zeros",
                      .likelihood = Likelihood::kLow},
                     {.name = "size",
                      .type = FactType::kText,
                      .words = "the size",
                      .value = form_name<Factor::kSize>,
                      .likelihood = Likelihood::kHigh},
                     {.name = "fused",
                      .type = FactType::kText,
                      .words = "the fusion",
                      .value = form_name<Factor::kFused>,
                      .likelihood = Likelihood::kHigh},
                     {.name = "gradient",
                      .type = FactType::kFlag,
                      .words = "the op is a gradient",
                      .value = [](Source s) { return as_flag_fact(s.vector.op->is_gradient()); },
                      .opposite = "the op is a forward one"},
                     {.name = "grad_differs",
                      .type = FactType::kFlag,
                      .words = "the incoming gradient's memory config differs from the input's",
                      .value =
                          [](Source s) {
                              return as_flag_fact(s.vector.grad_memory.value_or(s.vector.memory) != s.vector.memory);
                          },
                      .opposite = "any incoming gradient has the input's memory config"},
                     {.name = "retyped",
                      .type = FactType::kFlag,
                      .words = "a scalar is sent as the other of int and float",
                      .value = [](Source s) { return as_flag_fact(!scalar_types_json(s.vector).empty()); },
                      .opposite = "the scalars have their usual types"},
                     {.name = "extra_padding",
                      .type = FactType::kFlag,
                      .words = "the input has more padding than the least",
                      .value = [](Source s) { return as_flag_fact(s.vector.extra_padding != Extent{}); },
                      .opposite = "the input has the least padding",
                      .likelihood = Likelihood::kHigh},
                     {.name = "binary",
                      .type = FactType::kFlag,
                      .words = "TT-NN runs the call as a binary op",
                      .value = [](Source s) { return as_flag_fact(runs_as_binary(s.vector)); },
                      .opposite = "TT-NN runs the call as a unary op",
                      .likelihood = Likelihood::kLow},
                     {.name = "block_float",
                      .type = FactType::kFlag,
                      .words = "the output is a block float",
                      .value = [](Source s) { return as_flag_fact(is_block_float(s.output.dtype)); },
                      .opposite = "the output is no block float",
                      .likelihood = Likelihood::kRare},
                 });
}

}  // namespace

std::vector<Fact> call_facts(std::span<const Fact> of_input) {
    using Source = const FactSource&;
    std::vector<Fact> facts{
        {.name = "buffer",
         .type = FactType::kText,
         .words = "the input's buffer",
         .value = [](Source s) { return std::string(name_of(s.input.memory.buffer)); },
         .likelihood = Likelihood::kLow},
        {.name = "pages",
         .type = FactType::kCount,
         .words = "the number of pages",
         .value = [](Source s) { return page_count(s.input); },
         .likelihood = Likelihood::kRare},
        {.name = "pages_per_core",
         .type = FactType::kCount,
         .words = "the number of pages for each core",
         .value =
             [](Source s) {
                 const std::optional<Grid>& given = s.vector.sub_core_grids;
                 const std::int64_t cores = given ? given->core_count() : kUsualCores;
                 const std::int64_t holders =
                     s.input.is_sharded()
                         ? std::min<std::int64_t>(s.input.shard_count(), s.input.sharding().grid.core_count())
                         : cores;
                 return divide_up(page_count(s.input), std::max<std::int64_t>(holders, 1));
             },
         .likelihood = Likelihood::kLow},
        {.name = "tile",
         .type = FactType::kText,
         .words = "the tile",
         .value = [](Source s) { return fmt::format("{}x{}", s.vector.tile.height, s.vector.tile.width); },
         .likelihood = Likelihood::kHigh},
        {.name = "output",
         .type = FactType::kText,
         .words = "the output",
         .value = [](Source s) { return std::string(name_of(s.vector.output)); },
         .likelihood = Likelihood::kHigh},
        {.name = "output_dtype",
         .type = FactType::kText,
         .words = "the output's dtype",
         .value = [](Source s) { return std::string(name_of(s.output.dtype)); },
         .likelihood = Likelihood::kLow},
        {.name = "output_dtype_differs",
         .type = FactType::kFlag,
         .words = "the output has another dtype",
         .value = [](Source s) { return as_flag_fact(s.output.dtype != s.input.dtype); },
         .opposite = "the output has the input's dtype"},
        {.name = "sub_cores",
         .type = FactType::kText,
         .words = "sub_core_grids",
         .value = form_name<Factor::kSubCores>,
         .likelihood = Likelihood::kHigh},
        {.name = "earlier_call",
         .type = FactType::kText,
         .words = "what the earlier call differs in",
         .value = earlier_difference,
         .likelihood = Likelihood::kRare},
        {.name = "output_sharded",
         .type = FactType::kFlag,
         .words = "the output is sharded",
         .value = [](Source s) { return as_flag_fact(s.output.is_sharded()); },
         .opposite = "the output is interleaved"},
        {.name = "output_buffer",
         .type = FactType::kText,
         .words = "the output's buffer",
         .value = [](Source s) { return std::string(name_of(s.output.memory.buffer)); },
         .likelihood = Likelihood::kRare},
        {.name = "output_relation",
         .type = FactType::kText,
         .words = "how the output's memory differs from the input's",
         .value = form_name<Factor::kRelation>,
         .likelihood = Likelihood::kLow},
        {.name = "output_page_differs",
         .type = FactType::kFlag,
         .words = "a ROW_MAJOR output's page width differs from the input's",
         .value =
             [](Source s) { return as_flag_fact(!s.input.is_tiled() && s.input.shard.width != s.output.shard.width); },
         .opposite = "the output's pages are as wide as the input's"},
        {.name = "output_shard_differs",
         .type = FactType::kFlag,
         .words = "both are sharded, and the shards have different shapes",
         .value =
             [](Source s) {
                 return as_flag_fact(s.input.is_sharded() && s.output.is_sharded() && s.input.shard != s.output.shard);
             },
         .opposite = "the shards do not differ in shape"},
        {.name = "sub_cores_miss_shard",
         .type = FactType::kFlag,
         .words = "sub_core_grids leaves out a core that holds a shard",
         .value =
             [](Source s) {
                 const std::optional<Grid>& grid = s.vector.sub_core_grids;
                 return as_flag_fact(grid && (misses_a_shard(*grid, s.input) || misses_a_shard(*grid, s.output)));
             },
         .opposite = "no core that holds a shard is left out",
         .likelihood = Likelihood::kHigh},
        {.name = "uneven_pages",
         .type = FactType::kFlag,
         .words = "a last shard has fewer pages than the others",
         .value =
             [](Source s) {
                 return as_flag_fact(s.input.is_tiled() ? s.input.is_uneven() : s.input.remainder().height != 0);
             },
         .opposite = "every shard has as many pages",
         .needs_shards = true},
    };
    add_mirrored(of_input, facts);
    add_program_forms(facts);
    return facts;
}

}  // namespace sweep
