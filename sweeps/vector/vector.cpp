#include "sweeps/vector/vector.h"

#include <fmt/compile.h>
#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <cmath>
#include "kernels/ops/stored_values.h"
#include "sweeps/vector/scalar_json.h"

// The JSON is written here and not by a library, because ids are hashes of it and must outlive any library's version.
namespace sweep {
namespace {

std::string grid_json(const Grid& grid) {
    return grid.is_plain()
               ? fmt::format(FMT_COMPILE(R"({{"x":{},"y":{}}})"), grid.ranges[0].columns(), grid.ranges[0].rows())
               : canonical_json(grid);
}

}  // namespace

std::string canonical_json(const Grid& grid) {
    std::string text;
    for (const auto& [start, end] : grid.ranges) {
        text += fmt::format(FMT_COMPILE(R"({}{{"end":{{"x":{},"y":{}}},"start":{{"x":{},"y":{}}}}})"),
                            text.empty() ? '[' : ',', end.x, end.y, start.x, start.y);
    }
    return text + ']';
}

std::string canonical_json(const Stimulus& stimulus) {
    if (!stimulus.range) {
        return fmt::format(FMT_COMPILE(R"("{}")"), name_of(stimulus.kind));
    }
    return fmt::format(FMT_COMPILE(R"({{"kind":"{}","range":[{},{}]}})"), name_of(stimulus.kind),
                       number_json(stimulus.range->low, false), number_json(stimulus.range->high, false));
}

std::string canonical_json(const Memory& memory) {
    if (!memory.sharding) {
        return fmt::format(FMT_COMPILE(R"("{}")"), name_of(memory.buffer));
    }
    const Sharding& sharding = *memory.sharding;
    const std::string_view buffer = memory.buffer == Buffer::kDram ? R"("buffer":"DRAM",)" : "";
    if (const std::optional<Extent>& shard = sharding.shard_shape) {
        const Shape shape{sharding.strategy == Strategy::kNd ? sharding.nd_shard_shape
                                                             : std::vector{shard->height, shard->width}};
        return fmt::format(FMT_COMPILE(R"({{{}"grid":{},"orientation":"{}","shard_shape":{},"strategy":"{}"}})"),
                           buffer, grid_json(sharding.grid), name_of(sharding.orientation), to_string(shape),
                           name_of(sharding.strategy));
    }
    return fmt::format(
        FMT_COMPILE(R"({{{}"grid":{},"hw_as_shard_shape":{},"orientation":"{}","strategy":"{}","tile_layout":{}}})"),
        buffer, grid_json(sharding.grid), sharding.hw_as_shard_shape, name_of(sharding.orientation),
        name_of(sharding.strategy), sharding.tile_layout);
}

std::string params_json(const Vector& vector) {
    return vector.op == nullptr ? "{}" : params_json(*vector.op, vector.params);
}

VectorId vector_id(std::string_view canonical) {
    return XXH3_64bits(canonical.data(), canonical.size());
}

VectorId vector_id(const Vector& vector) {
    return vector_id(canonical_json(vector));
}

std::uint64_t tensor_kernel_key(const Vector& vector) {
    Vector tensors = vector.tensor();
    tensors.output_memory = vector.output_memory;
    tensors.output_dtype = vector.output_dtype;
    // The size of a tensor of interleaved tiles is an argument at run time.
    if (vector.layout == Layout::kTile && !vector.memory.sharding && !vector.output_placement().is_sharded()) {
        tensors.shape = {};
    }
    return vector_id(tensors);
}

std::uint64_t compute_kernel_key(const Vector& vector) {
    return vector_id(
        Vector{.op = vector.op, .params = vector.params, .dtype = vector.dtype, .output_dtype = vector.output_dtype});
}

std::string id_text(VectorId id) {
    return fmt::format("{:016x}", id);
}

std::string short_id(VectorId id) {
    return fmt::format("{:08x}", id >> 32U);
}

std::string describe(const Vector& vector) {
    std::string text = fmt::format("{} {} {}, {}", to_string(vector.shape), name_of(vector.dtype),
                                   name_of(vector.layout), to_string(vector.memory));
    if (vector.output_memory) {
        text += " to " + to_string(*vector.output_memory);
    }
    if (vector.tile != kUsualTile) {
        text += fmt::format(", {}x{} tiles", vector.tile.height, vector.tile.width);
    }
    if (vector.output != OutputMode::kNew) {
        text += vector.output == OutputMode::kInPlace ? ", in place" : ", preallocated";
    }
    if (vector.output_shape) {
        text += " as " + to_string(*vector.output_shape);
    }
    if (vector.output_dtype) {
        text += fmt::format(", {} out", name_of(*vector.output_dtype));
    }
    if (vector.sub_core_grids) {
        text += ", sub-cores " + to_string(*vector.sub_core_grids);
    }
    if (const std::string params = params_json(vector); params != "{}") {
        text += ", " + params;
    }
    if (vector.stimulus != Stimulus{}) {
        text += fmt::format(", {} inputs", name_of(vector.stimulus.kind));
    }
    for (const Vector& earlier : vector.after) {
        text += ", after " + describe(earlier);
    }
    return text;
}

}  // namespace sweep
