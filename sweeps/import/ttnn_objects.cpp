#include "sweeps/import/ttnn_objects.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include "sweeps/import/import_notes.h"
#include "sweeps/import/python_literal.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

// TT-NN's enums in the order of their values, which is how a memory config's to_json() writes them.
constexpr std::array<std::string_view, 6> kMemoryLayouts{"INTERLEAVED",   "SINGLE_BANK",   "HEIGHT_SHARDED",
                                                         "WIDTH_SHARDED", "BLOCK_SHARDED", "ND_SHARDED"};
// From here on they are in the order of Strategy.
constexpr std::size_t kFirstShardedLayout = 2;
constexpr std::array<std::string_view, 5> kBufferTypes{"DRAM", "L1", "SYSTEM_MEMORY", "L1_SMALL", "TRACE"};
constexpr std::array<std::string_view, 2> kShardDistributions{"ROUND_ROBIN_1D", "GRID_2D"};
constexpr std::array<std::string_view, 2> kShardModes{"PHYSICAL", "LOGICAL"};

// "ShardSpec{grid=[...], shape=[32, 64], orientation=...}" as an object of texts. Fields are found by their names,
// since some releases print brackets that do not balance.
Json fields_of_repr(std::string_view text, std::initializer_list<std::string_view> names) {
    Json fields = Json::object();
    const auto trimmed = [](std::string_view value) { return value.substr(0, value.find_last_not_of(", ") + 1); };
    std::vector<std::pair<std::size_t, std::string_view>> starts;
    for (const std::string_view name : names) {
        const std::size_t from = starts.empty() ? 0 : starts.back().first + starts.back().second.size();
        if (const std::size_t at = text.find(std::string(name) + '=', from); at != std::string_view::npos) {
            starts.emplace_back(at, name);
        }
    }
    for (std::size_t i = 0; i < starts.size(); ++i) {
        const std::size_t start = starts[i].first + starts[i].second.size() + 1;
        std::string_view value = text.substr(start, i + 1 < starts.size() ? starts[i + 1].first - start : text.size());
        if (value.find_first_of("{[(") > value.find_first_of(",)}")) {
            value = value.substr(0, value.find_first_of(",)}"));
        }
        fields[std::string(starts[i].second)] = trimmed(value);
    }
    return fields;
}

// {"type": ..., "data": ...}, where `data` is JSON or that as a string; the older tracer's {"MemoryConfig": ...}.
Json unwrapped(const Json& given) {
    if (const Json* data = optional_key(given, "data")) {
        return data->is_string() ? parse_json(as_text(*data, "data")) : *data;
    }
    const Json* inner = optional_key(given, "MemoryConfig");
    return inner != nullptr ? *inner : given;
}

Json plain_field(const Json& object, const char* key) {
    const Json* value = optional_key(object, key);
    return value != nullptr ? plain_value(*value) : Json();
}

// "ttnn.L1_MEMORY_CONFIG", or a survey's label, such as "l1_interleaved" or "l1_block_sharded_cm".
std::string memory_from_name(const std::string& name) {
    if (name.find("_sharded") != std::string::npos || name.find("_SHARDED") != std::string::npos) {
        throw UnsupportedRecord("a sharding that only the module's script spells out");
    }
    return name.substr(0, std::min(name.rfind("_MEMORY_CONFIG"), name.rfind("_interleaved")));
}

Json sharding_from(const Json& given, std::string_view strategy, std::string_view buffer) {
    if (given.is_null()) {
        throw UnsupportedRecord("a sharded memory config that has no shard spec");
    }
    const Json spec = given.is_string()
                          ? fields_of_repr(as_text(given, "shard_spec"), {"grid", "shape", "orientation", "mode"})
                          : given;
    const auto expect_first = [&](const char* key, std::span<const std::string_view> names) {
        if (const Json value = plain_field(spec, key); !value.is_null() && enum_name(value, key, names) != names[0]) {
            throw UnsupportedRecord(fmt::format("a shard spec whose {} is not {}", key, names[0]));
        }
    };
    expect_first("shard_distribution_strategy", kShardDistributions);
    expect_first("mode", kShardModes);
    const auto field = [&](const char* key) { return plain_value(required_key(spec, "shard_spec", key)); };
    return {{"strategy", strategy},
            {"buffer", buffer},
            {"orientation", enum_name(field("orientation"), "orientation", kNames<Orientation>)},
            {"grid", grid_from_ttnn(field("grid"))},
            {"shard_shape", numbers_in(field(spec.contains("shard_shape") ? "shard_shape" : "shape"))}};
}

}  // namespace

Json plain_value(const Json& value) {
    const Json* text = &value;
    if (value.is_object() && value.size() == 2 && value.contains("type")) {
        text = value.contains("repr") ? &value["repr"] : value.contains("value") ? &value["value"] : text;
    }
    if (!text->is_string()) {
        return *text;
    }
    const auto& content = text->get_ref<const std::string&>();
    if (content == "nullopt" || content == "std::nullopt" || content.ends_with("std::nullopt_t const>]")) {
        return nullptr;
    }
    try {
        return parse_python_literal(content);
    } catch (const InputError&) {
        return content;
    }
}

std::string enum_name(const Json& value, std::string_view what, std::span<const std::string_view> by_number) {
    if (value.is_number() && !by_number.empty()) {
        return std::string(by_number[as_integer(value, what, 0, std::ssize(by_number) - 1)]);
    }
    const std::string& text = as_text(value, what);
    return text.substr(text.find_last_of(".:") + 1);
}

Json numbers_in(const Json& value) {
    if (!value.is_string()) {
        return value;
    }
    const auto& text = value.get_ref<const std::string&>();
    Json numbers = Json::array();
    for (std::size_t at = 0; (at = text.find_first_of("0123456789", at)) != std::string::npos;) {
        std::int64_t number = 0;
        const auto [end, error] = std::from_chars(text.data() + at, text.data() + text.size(), number);
        if (error != std::errc{}) {
            throw InputError("a number is too large in " + quote(text));
        }
        numbers.push_back(number);
        at = end - text.data();
    }
    return numbers;
}

std::string dtype_from_ttnn(const Json& dtype) {
    const std::string name = enum_name(dtype, "the dtype");
    for (const std::string_view known : kNames<DType>) {
        if (equal_ignoring_case(name, known)) {
            return std::string(known);
        }
    }
    throw UnsupportedRecord("the dtype " + quote(name));
}

std::string layout_from_ttnn(const Json& layout) {
    const std::string name = enum_name(layout, "the layout");
    return name == "TILED_LAYOUT" ? "TILE" : name.substr(0, name.rfind("_LAYOUT"));
}

Json shape_from_ttnn(const Json& shape) {
    Json dims = shape;
    // "Shape([1, 32])" and "torch.Size([1, 32])".
    if (const std::string text = shape.is_string() ? as_text(shape, "shape") : ""; text.ends_with("])")) {
        const std::size_t start = text.find('(') + 1;
        dims = parse_python_literal(text.substr(start, text.size() - 1 - start));
    }
    for (const Json& dim : as_array(dims, "shape")) {
        if (!dim.is_number()) {
            throw UnsupportedRecord("a shape that is not a list of sizes", quote(dump_json(dims)));
        }
        as_integer(dim, "a dimension of the shape", 0, std::numeric_limits<std::int64_t>::max());
    }
    try {
        parse_shape(dims);
    } catch (const InputError& error) {
        throw UnsupportedRecord("a shape past the limits", error.what());
    }
    return dims;
}

Json grid_from_ttnn(const Json& core_range_set) {
    Json given = unwrapped(core_range_set);
    if (given.is_array() && !given.empty() && given[0].contains("start")) {
        return given;
    }
    // Every other form has each range's first corner and then its last, x before y.
    const Json numbers = numbers_in(given.is_string() ? given : Json(dump_json(given)));
    if (numbers.empty() || numbers.size() % 4 != 0) {
        throw InputError("a grid must be ranges of cores, not " + quote(dump_json(given)));
    }
    Json ranges = Json::array();
    for (std::size_t at = 0; at < numbers.size(); at += 4) {
        ranges.push_back({{"start", {{"x", numbers[at]}, {"y", numbers[at + 1]}}},
                          {"end", {{"x", numbers[at + 2]}, {"y", numbers[at + 3]}}}});
    }
    return ranges;
}

Json memory_from_ttnn(const Json& memory_config) {
    Json config = unwrapped(memory_config);
    if (config.is_string()) {
        const std::string text = as_text(config, "a memory config");
        if (text.find("memory_layout=") == std::string::npos) {
            return memory_from_name(enum_name(config, "a memory config"));
        }
        config = fields_of_repr(
            text, {"memory_layout", "buffer_type", "shard_spec", "nd_shard_spec", "created_with_nd_shard_spec"});
    }
    const auto index = [&](const char* key, std::span<const std::string_view> names) {
        return index_of_name(key, enum_name(required_key(config, "a memory config", key), key, names), names);
    };
    const auto is_set = [&](const char* key) {
        const Json flag = plain_field(config, key);
        return flag == true || flag == 1 || flag == "true";
    };
    const std::string_view buffer = kBufferTypes.at(index("buffer_type", kBufferTypes));
    std::size_t layout = index("memory_layout", kMemoryLayouts);
    if ((buffer != "DRAM" && buffer != "L1") || kMemoryLayouts.at(layout) == "SINGLE_BANK") {
        throw UnsupportedRecord(fmt::format("{} memory in {}", kMemoryLayouts.at(layout), buffer));
    }
    if (is_set("per_core_allocation")) {
        throw UnsupportedRecord("memory that each core allocates for itself");
    }
    // TT-NN fills in the other form of spec too where it can, and the layout with it.
    layout = is_set("created_with_nd_shard_spec") ? kMemoryLayouts.size() - 1 : layout;
    if (layout < kFirstShardedLayout) {
        return buffer;
    }
    const auto strategy = static_cast<Strategy>(layout - kFirstShardedLayout);
    return sharding_from(plain_field(config, strategy == Strategy::kNd ? "nd_shard_spec" : "shard_spec"),
                         name_of(strategy), buffer);
}

std::string dtype_to_ttnn(DType dtype) {
    std::string name(name_of(dtype));
    for (char& letter : name) {
        letter = letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
    }
    return "DataType." + name;
}

Json grid_to_ttnn(const Grid& grid) {
    return parse_json(canonical_json(grid));
}

Json memory_to_ttnn(const Placement& placement) {
    Json data{{"buffer_type", name_of(placement.memory.buffer)}, {"memory_layout", kMemoryLayouts[0]}};
    if (placement.is_sharded()) {
        const Sharding& sharding = placement.sharding();
        data["memory_layout"] = kMemoryLayouts.at(kFirstShardedLayout + static_cast<std::size_t>(sharding.strategy));
        Json spec{{"grid", grid_to_ttnn(sharding.grid)}, {"orientation", static_cast<int>(sharding.orientation)}};
        if (sharding.strategy == Strategy::kNd) {
            spec["shard_shape"] = sharding.nd_shard_shape;
            data["nd_shard_spec"] = spec;
            data["created_with_nd_shard_spec"] = true;
        } else {
            spec["shape"] = {placement.shard.height, placement.shard.width};
            data["shard_spec"] = spec;
        }
    }
    return {{"type", "ttnn._ttnn.tensor.MemoryConfig"}, {"data", data}};
}

}  // namespace sweep
