#include "sweeps/vector/vector.h"

#include <fmt/compile.h>
#include <fmt/format.h>
#include <xxhash.h>

#include <algorithm>
#include <cmath>
#include <numeric>

// The JSON is written here and not by a library, because ids are hashes of it and must outlive any library's version.
namespace sweep {
namespace {

std::string number_json(double value, bool integer) {
    if (std::isnan(value)) {
        return "null";
    }
    if (integer) {
        return fmt::format("{}", static_cast<std::int64_t>(value));
    }
    const std::string text = fmt::format("{}", value);
    return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string grid_json(const Grid& grid) {
    if (grid.is_plain()) {
        return fmt::format(FMT_COMPILE(R"({{"x":{},"y":{}}})"), grid.ranges[0].columns(), grid.ranges[0].rows());
    }
    std::string text;
    for (const auto& [start, end] : grid.ranges) {
        text += fmt::format(FMT_COMPILE(R"({}{{"end":{{"x":{},"y":{}}},"start":{{"x":{},"y":{}}}}})"),
                            text.empty() ? '[' : ',', end.x, end.y, start.x, start.y);
    }
    return text + ']';
}

}  // namespace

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
    if (sharding.shard_shape) {
        return fmt::format(FMT_COMPILE(R"({{"grid":{},"orientation":"{}","shard_shape":[{},{}],"strategy":"{}"}})"),
                           grid_json(sharding.grid), name_of(sharding.orientation), sharding.shard_shape->height,
                           sharding.shard_shape->width, name_of(sharding.strategy));
    }
    return fmt::format(
        FMT_COMPILE(R"({{"grid":{},"hw_as_shard_shape":{},"orientation":"{}","strategy":"{}","tile_layout":{}}})"),
        grid_json(sharding.grid), sharding.hw_as_shard_shape, name_of(sharding.orientation), name_of(sharding.strategy),
        sharding.tile_layout);
}

std::string params_json(const Vector& vector) {
    if (vector.op == nullptr || vector.op->scalars.empty()) {
        return "{}";
    }
    const std::vector<ScalarSpec>& specs = vector.op->scalars;
    std::vector<std::size_t> order(specs.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t i) { return specs[i].name; });
    std::string text;
    for (const std::size_t i : order) {
        text += fmt::format(FMT_COMPILE(R"({}"{}":{})"), text.empty() ? '{' : ',', specs[i].name,
                            number_json(vector.params.at(i), specs[i].integer));
    }
    return text + '}';
}

VectorId vector_id(std::string_view canonical) {
    return XXH3_64bits(canonical.data(), canonical.size());
}

VectorId vector_id(const Vector& vector) {
    return vector_id(canonical_json(vector));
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
    if (vector.op != nullptr && !vector.op->scalars.empty()) {
        text += ", " + params_json(vector);
    }
    if (vector.stimulus != Stimulus{}) {
        text += fmt::format(", {} inputs", name_of(vector.stimulus.kind));
    }
    return text;
}

}  // namespace sweep
