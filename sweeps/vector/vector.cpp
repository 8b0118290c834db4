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

Shape Vector::padded_shape() const {
    Shape padded = shape;
    padded.dims.resize(std::max<std::size_t>(padded.dims.size(), 2));
    padded.dims[padded.dims.size() - 2] = round_up(shape.height(), tile.height) + extra_padding.height;
    padded.dims.back() = round_up(shape.width(), tile.width) + extra_padding.width;
    return padded;
}

std::vector<Operand> Vector::operands() const {
    std::vector<Operand> all;
    if (op != nullptr && op->is_gradient()) {
        all.push_back(
            {Operand::Role::kGradient, {shape, dtype, layout, grad_memory.value_or(memory), tile, extra_padding}});
    }
    all.push_back({Operand::Role::kInput, input_placement()});
    if (fused != Fusion::kNone) {
        all.push_back({Operand::Role::kZeros, input_placement()});
    }
    return all;
}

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

std::string scalar_types_json(const Vector& vector) {
    if (vector.op == nullptr || vector.scalar_types == ScalarTypes{}) {
        return {};
    }
    const UnaryOp& op = *vector.op;
    std::vector<std::string> items;
    for (std::size_t slot = 0; slot < op.scalars.size(); ++slot) {
        const ScalarType type = op.sent_type(slot, vector.dtype, vector.params, vector.scalar_types);
        if (op.scalars[slot].is_real() && !std::isnan(vector.params.at(slot)) &&
            type != op.sent_type(slot, vector.dtype, vector.params)) {
            items.push_back(
                fmt::format(R"("{}":"{}")", op.scalars[slot].name, type == ScalarType::kInt ? "int" : "float"));
        }
    }
    std::ranges::sort(items);
    return items.empty() ? "" : fmt::format("{{{}}}", fmt::join(items, ","));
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
    tensors.pad_value = 0;
    tensors.fused = vector.fused == Fusion::kNone ? Fusion::kNone : Fusion::kOutput;
    tensors.grad_memory = vector.grad_memory;
    // The size of a tensor of interleaved tiles is an argument at run time.
    if (vector.layout == Layout::kTile && !vector.memory.sharding && !vector.output_placement().is_sharded()) {
        tensors.shape = {};
    }
    return vector_id(tensors);
}

std::uint64_t compute_kernel_key(const Vector& vector) {
    return vector_id(vector.function());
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
    if (vector.has_own_padding()) {
        text += fmt::format(", padded to {} with {}", to_string(vector.padded_shape()), vector.pad_value);
    }
    if (vector.grad_memory) {
        text += ", gradient in " + to_string(*vector.grad_memory);
    }
    if (vector.fused != Fusion::kNone) {
        text += fmt::format(", fused on the {}", name_of(vector.fused));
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
    if (const std::string types = scalar_types_json(vector); !types.empty()) {
        text += " as " + types;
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
