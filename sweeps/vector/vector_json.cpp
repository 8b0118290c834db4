#include "sweeps/vector/vector_json.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "kernels/ops/catalogue.h"
#include "shard_spec/error.h"

namespace sweep {
namespace {

// {"x": ..., "y": ...}, each from `least` up.
Core parse_xy(const Json& json, std::string_view what, int least) {
    expect_keys(json, what, {"x", "y"});
    const auto side = [&](const char* key) {
        return static_cast<int>(as_integer(required_key(json, what, key), fmt::format("{} {}", what, key), least,
                                           Grid::kMaxSide - 1 + least));
    };
    return {side("x"), side("y")};
}

bool overlap(const CoreRange& a, const CoreRange& b) {
    return a.start.x <= b.end.x && b.start.x <= a.end.x && a.start.y <= b.end.y && b.start.y <= a.end.y;
}

bool is_fixed_argument(const UnaryOp& op, const std::string& name, const Json& value) {
    const auto fixed = std::ranges::find(op.fixed_arguments, name, &FixedArgument::name);
    if (fixed == op.fixed_arguments.end()) {
        return false;
    }
    if (value != parse_json(fixed->json)) {
        throw InputError(
            fmt::format("TT-NN has {} only for {} = {}, not {}", op.name, name, fixed->json, quote(dump_json(value))));
    }
    return true;
}

Interval parse_ends(const Json& json, std::string_view what, double largest, bool may_meet) {
    if (as_array(json, what).size() == 2) {
        const Interval range{as_number(json[0], what) + 0.0, as_number(json[1], what) + 0.0};
        if (range.low >= -largest && (may_meet ? range.low <= range.high : range.low < range.high) &&
            range.high <= largest) {
            return range;
        }
    }
    throw InputError(fmt::format("{} must be [low, high], with low below high and both within {:g} of 0, not {}", what,
                                 largest, quote(dump_json(json))));
}

}  // namespace

Shape parse_shape(const Json& json) {
    Shape shape;
    for (const Json& dim : as_array(json, "shape")) {
        shape.dims.push_back(as_integer(dim, "a dimension of the shape", 0, Shape::kMaxElements));
    }
    check_limits(shape);
    return shape;
}

Grid parse_grid(const Json& json) {
    if (!json.is_array()) {
        const Core size = parse_xy(json, "grid", 1);
        return Grid::rectangle(size.y, size.x);
    }
    if (json.empty() || json.size() > Grid::kMaxRanges) {
        throw InputError(fmt::format("a grid must have 1 to {} core ranges, not {}", Grid::kMaxRanges, json.size()));
    }
    Grid grid;
    for (const Json& item : json) {
        expect_keys(item, R"(core range ({"start": {"x": 0, "y": 0}, "end": {"x": 3, "y": 1}}))", {"start", "end"});
        const CoreRange range{parse_xy(required_key(item, "a core range", "start"), "start", 0),
                              parse_xy(required_key(item, "a core range", "end"), "end", 0)};
        if (range.rows() < 1 || range.columns() < 1) {
            throw InputError(fmt::format("the core range {} ends before it starts", dump_json(item)));
        }
        if (std::ranges::any_of(grid.ranges, [&](const CoreRange& other) { return overlap(range, other); })) {
            throw InputError(fmt::format("the core range {} overlaps an earlier one", dump_json(item)));
        }
        grid.ranges.push_back(range);
    }
    return grid;
}

Extent parse_extent(const Json& json, std::string_view what, std::int64_t most) {
    if (as_array(json, what).size() != 2) {
        throw InputError(fmt::format("{} must be [height, width], not {}", what, quote(dump_json(json))));
    }
    return {as_integer(json[0], fmt::format("{}'s height", what), 1, most),
            as_integer(json[1], fmt::format("{}'s width", what), 1, most)};
}

Memory parse_memory(const Json& json) {
    if (json.is_string()) {
        return {parse_enum<Buffer>(json, "memory")};
    }
    expect_keys(json, "memory",
                {"strategy", "orientation", "grid", "hw_as_shard_shape", "tile_layout", "shard_shape", "buffer"});
    Sharding sharding{.strategy = parse_enum<Strategy>(required_key(json, "memory", "strategy"), "strategy"),
                      .grid = parse_grid(required_key(json, "memory", "grid"))};
    if (const Json* orientation = optional_key(json, "orientation")) {
        sharding.orientation = parse_enum<Orientation>(*orientation, "orientation");
    }
    if (const Json* flag = optional_key(json, "hw_as_shard_shape")) {
        sharding.hw_as_shard_shape = as_flag(*flag, "hw_as_shard_shape");
    }
    if (const Json* flag = optional_key(json, "tile_layout")) {
        sharding.tile_layout = as_flag(*flag, "tile_layout");
    }
    if (const Json* shard_shape = optional_key(json, "shard_shape")) {
        if (sharding.hw_as_shard_shape || sharding.tile_layout) {
            throw InputError("shard_shape stands in place of hw_as_shard_shape and tile_layout; give one or the other");
        }
        if (sharding.strategy != Strategy::kNd) {
            sharding.shard_shape = parse_extent(*shard_shape, "shard_shape", Shape::kMaxElements);
        } else if (as_array(*shard_shape, "shard_shape").empty() || parse_shape(*shard_shape).elements() == 0) {
            throw InputError("an ND shard_shape needs at least one dimension, and none of 0");
        } else {
            sharding = Sharding::nd(sharding.orientation, sharding.grid, parse_shape(*shard_shape).dims);
        }
    } else if (sharding.strategy == Strategy::kNd) {
        throw InputError("the strategy ND needs a shard_shape");
    } else if (!sharding.grid.is_plain()) {
        throw InputError("a grid of core ranges needs a shard_shape");
    }
    const Json* buffer = optional_key(json, "buffer");
    return {buffer != nullptr ? parse_enum<Buffer>(*buffer, "buffer") : Buffer::kL1, std::move(sharding)};
}

Interval parse_range(const Json& json, std::string_view what) {
    constexpr double kLargest = 1e38;
    return parse_ends(json, what, kLargest, false);
}

Stimulus parse_stimulus(const Json& json) {
    if (json.is_string()) {
        return {parse_enum<Stimulus::Kind>(json, "stimulus")};
    }
    expect_keys(json, "stimulus", {"kind", "range"});
    Stimulus stimulus;
    if (const Json* kind = optional_key(json, "kind")) {
        stimulus.kind = parse_enum<Stimulus::Kind>(*kind, "stimulus");
    }
    if (const Json* range = optional_key(json, "range")) {
        // A program's inputs may all be one value, and as large as any.
        stimulus.range = stimulus.kind == Stimulus::Kind::kRecorded
                             ? parse_ends(*range, "the stimulus's range", kLargestFloat, true)
                             : parse_range(*range, "the stimulus's range");
    }
    return stimulus;
}

std::optional<std::size_t> find_scalar(const UnaryOp& op, std::string_view name) {
    for (std::size_t slot = 0; slot < op.scalars.size() && !name.empty(); ++slot) {
        const ScalarSpec& spec = op.scalars[slot];
        for (const std::string_view known : {spec.name, spec.aten_name, spec.ttnn_name}) {
            if (equal_ignoring_case(known, name)) {
                return slot;
            }
        }
    }
    return std::nullopt;
}

std::size_t scalar_slot(const UnaryOp& op, std::string_view name) {
    if (const auto slot = find_scalar(op, name)) {
        return *slot;
    }
    if (op.scalars.empty()) {
        throw InputError(fmt::format("{} takes no scalar, but is given {}", op.name, quote(name)));
    }
    std::vector<std::string_view> names;
    std::ranges::transform(op.scalars, std::back_inserter(names), &ScalarSpec::name);
    throw_unknown(fmt::format("{} scalar", op.name), name, names);
}

// As in Python, clamp(min=0) has no upper bound.
void unset_optional_scalars(const UnaryOp& op, const std::vector<bool>& given, Scalars& values) {
    if (std::ranges::count(given, true) == 0) {
        return;
    }
    std::size_t unset = 0;
    for (std::size_t slot = 0; slot < given.size(); ++slot) {
        if (op.scalars[slot].optional && !given[slot]) {
            values.at(slot) = kNone;
        }
        unset += op.scalars[slot].optional && std::isnan(values.at(slot)) ? 1 : 0;
    }
    if (unset > 1 && unset == given.size()) {
        throw InputError(fmt::format("{} needs a value for at least one of its scalars", op.name));
    }
}

Scalars narrow_to_name(std::string_view name, const UnaryOp& op, Scalars values) {
    for (std::size_t slot = 0; slot < op.scalars.size(); ++slot) {
        const ScalarSpec& spec = op.scalars[slot];
        if (!spec.optional) {
            continue;
        }
        const std::string ending = fmt::format("{}_{}", op.name, spec.name);
        const auto same_letter = [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); };
        if (std::search(name.begin(), name.end(), ending.begin(), ending.end(), same_letter) != name.end()) {
            std::vector<bool> given(op.scalars.size());
            given[slot] = true;
            values.at(slot) = std::isnan(values.at(slot)) ? spec.default_value : values.at(slot);
            unset_optional_scalars(op, given, values);
        }
    }
    return values;
}

Scalars parse_params(const Json& json, const UnaryOp& op) {
    if (!json.is_object()) {
        throw InputError(fmt::format("params must be an object, not {}", quote(dump_json(json))));
    }
    Scalars values = op.default_scalars();
    std::vector<bool> given(op.scalars.size());
    for (auto item = json.begin(); item != json.end(); ++item) {
        if (is_fixed_argument(op, item.key(), item.value())) {
            continue;
        }
        const std::size_t slot = scalar_slot(op, item.key());
        if (given[slot]) {
            throw InputError(fmt::format("params gives {} twice, under two names", op.scalars[slot].name));
        }
        given[slot] = true;
        values.at(slot) = parse_scalar(item.value(), op.scalars[slot]);
    }
    unset_optional_scalars(op, given, values);
    return values;
}

Vector parse_vector_text(std::string_view text) {
    return parse_vector(parse_json(text), {.is_stored = true});
}

}  // namespace sweep
