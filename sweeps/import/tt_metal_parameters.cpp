#include "sweeps/import/tt_metal_parameters.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "kernels/ops/catalogue.h"
#include "shard_spec/error.h"
#include "sweeps/import/python_literal.h"

namespace sweep {
namespace {

using Names = std::initializer_list<std::string_view>;

// TT-NN's enums in the order of their values, which is how a memory config's to_json() writes them.
constexpr std::array<std::string_view, 6> kMemoryLayouts{"INTERLEAVED",   "SINGLE_BANK",   "HEIGHT_SHARDED",
                                                         "WIDTH_SHARDED", "BLOCK_SHARDED", "ND_SHARDED"};
constexpr std::size_t kFirstShardedLayout = 2;
constexpr std::array<std::string_view, 5> kBufferTypes{"DRAM", "L1", "SYSTEM_MEMORY", "L1_SMALL", "TRACE"};

// Something that TT-NN has and a vector does not. One such record must not cost a team its whole folder.
class UnsupportedRecord : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

constexpr std::array<std::string_view, 14> kBookkeeping{
    "sweep_name", "suite_name", "validity", "invalid_reason", "status",        "timestamp",           "input_hash",
    "vector_id",  "tag",        "op_name",  "config_hash",    "traced_source", "traced_machine_info", "storage_type"};

// A parameter's value, whether it was stored as JSON or as Python's str() of it.
Json literal(const Json& value) {
    return value.is_string() ? parse_python_literal(value.get_ref<const std::string&>()) : value;
}

// "DataType.BFLOAT16" and "ttnn.bfloat16" end in the name. Some versions store the enum's number instead.
std::string enum_name(const Json& value, std::string_view what, std::span<const std::string_view> by_number = {}) {
    if (value.is_number() && !by_number.empty()) {
        return std::string(by_number[as_integer(value, what, 0, std::ssize(by_number) - 1)]);
    }
    const std::string& text = as_text(value, what);
    return text.substr(text.find_last_of(".:") + 1);
}

// The parameters that have not been used yet. Those inside `input_spec` stand beside the others.
class Parameters {
public:
    explicit Parameters(const Json& given) : rest_(given) {
        if (!given.is_object()) {
            throw InputError("the parameters must be an object, not " + quote(dump_json(given)));
        }
        for (const std::string_view name : kBookkeeping) {
            rest_.erase(std::string(name));
        }
        if (const std::optional<Json> spec = take({"input_spec", "input_specs"})) {
            rest_.update(spec->is_object() ? *spec : Json{{"input_shape", *spec}});
        }
    }

    std::optional<Json> take(Names names) {
        for (const std::string_view name : names) {
            if (const auto found = rest_.find(std::string(name)); !name.empty() && found != rest_.end()) {
                Json value = literal(*found);
                rest_.erase(found);
                return value;
            }
        }
        return std::nullopt;
    }

    Json require(Names names) {
        std::optional<Json> value = take(names);
        if (!value) {
            throw InputError(fmt::format("the vector lacks the parameter '{}'", *names.begin()));
        }
        return std::move(*value);
    }

    // The newer results store a flag as a number.
    bool flag(std::string_view name) {
        const Json value = take({name}).value_or(false);
        return value.is_number() ? as_integer(value, name, 0, 1) == 1 : as_flag(value, name);
    }

    const Json& rest() const { return rest_; }

private:
    Json rest_;
};

// "ttnn.L1_MEMORY_CONFIG", or a survey's label, such as "l1_interleaved" or "l1_block_sharded_cm".
std::string memory_from_name(const std::string& name) {
    if (name.find("_sharded") != std::string::npos) {
        throw UnsupportedRecord("a sharding that only the module's script spells out");
    }
    return name.substr(0, std::min(name.rfind("_MEMORY_CONFIG"), name.rfind("_interleaved")));
}

std::string dtype_from(const Json& given) {
    std::string name = enum_name(given, "the dtype");
    for (const std::string_view unsigned_type : {"uint8", "uint16", "uint32"}) {
        if (equal_ignoring_case(name, unsigned_type)) {
            throw UnsupportedRecord(fmt::format("the dtype {}", unsigned_type));
        }
    }
    return name;
}

// {"type": ..., "data": ...}, where `data` is the config's JSON, or that as a string; or the JSON alone.
Json memory_from_config(const Json& given) {
    if (given.is_string()) {
        return memory_from_name(enum_name(given, "a memory config"));
    }
    const Json* data = optional_key(given, "data");
    const Json config = data == nullptr ? given : data->is_string() ? parse_json(as_text(*data, "data")) : *data;
    const auto index = [&](const char* key, std::span<const std::string_view> names) {
        return index_of_name(key, enum_name(required_key(config, "a memory config", key), key, names), names);
    };
    const std::string_view buffer = kBufferTypes.at(index("buffer_type", kBufferTypes));
    const std::size_t layout = index("memory_layout", kMemoryLayouts);
    if (layout == 0 && (buffer == "DRAM" || buffer == "L1")) {
        return buffer;
    }
    if (layout < kFirstShardedLayout || layout >= kFirstShardedLayout + kNames<Strategy>.size() || buffer != "L1") {
        throw UnsupportedRecord(fmt::format("{} memory in {}", kMemoryLayouts.at(layout), buffer));
    }
    const Json& spec = required_key(config, "a sharded memory config", "shard_spec");
    return {
        {"strategy", kNames<Strategy>.at(layout - kFirstShardedLayout)},
        {"orientation", enum_name(required_key(spec, "shard_spec", "orientation"), "orientation", kNames<Orientation>)},
        {"grid", required_key(spec, "shard_spec", "grid")},
        {"shard_shape", required_key(spec, "shard_spec", "shape")}};
}

Json memory_from_spec(const std::string& strategy, Parameters& parameters) {
    Json grid;
    if (const std::optional<Json> size = parameters.take({"core_grid_size"})) {
        if (as_array(*size, "core_grid_size").size() != 2) {
            throw InputError("core_grid_size must be (y, x), not " + quote(dump_json(*size)));
        }
        grid = {{"y", size->at(0)}, {"x", size->at(1)}};
    } else {
        grid["y"] = parameters.require({"Y"});
        grid["x"] = parameters.require({"X"});
    }
    // An older spelling of BLOCK with the last two dimensions as the shard.
    const bool tensor_hw = equal_ignoring_case(strategy, "TENSOR_HW");
    Json memory{{"strategy", tensor_hw ? "BLOCK" : strategy}, {"grid", grid}};
    memory["orientation"] = enum_name(parameters.require({"shard_orientation"}), "shard_orientation");
    memory["hw_as_shard_shape"] = parameters.flag("tensor_hw_as_shard_shape") || tensor_hw;
    memory["tile_layout"] = parameters.flag("shard_height_mul_of_32");
    return memory;
}

Json scalars_from(Parameters& parameters, const UnaryOp& op) {
    Json scalars = Json::object();
    for (const ScalarSpec& spec : op.scalars) {
        // ATen calls hardtanh's bounds min_val and max_val; some of the sweeps call them min and max.
        const std::string_view stem = spec.name.substr(0, spec.name.rfind("_val"));
        if (const std::optional<Json> value = parameters.take(
                {spec.name, spec.ttnn_name, spec.aten_name, stem, op.scalars.size() == 1 ? "scalar" : ""})) {
            scalars[std::string(spec.name)] = *value;
        }
    }
    return scalars;
}

Json vector_from(Parameters& given, const UnaryOp& op) {
    Json vector{{"memory", "DRAM"}};
    const Json shape = given.require({"input_shape", "input_a_shape", "shape"});
    vector["shape"] = shape.contains("self") ? shape["self"] : shape;
    vector["params"] = scalars_from(given, op);
    if (const std::optional<Json> dtype = given.take({"input_a_dtype", "input_dtype", "dtype"})) {
        vector["dtype"] = dtype_from(*dtype);
    }
    if (const std::optional<Json> layout = given.take({"input_layout", "input_a_layout", "layout"})) {
        const std::string name = enum_name(*layout, "the layout");
        vector["layout"] = name == "TILED_LAYOUT" ? "TILE" : name.substr(0, name.rfind("_LAYOUT"));
    }
    if (const std::optional<Json> strategy = given.take({"sharding_strategy"})) {
        vector["memory"] = memory_from_spec(enum_name(*strategy, "sharding_strategy"), given);
    } else if (const std::optional<Json> config = given.take({"input_a_memory_config", "input_memory_config"})) {
        vector["memory"] = memory_from_config(*config);
    }
    if (const Json config = given.take({"output_memory_config", "memory_config"}).value_or(nullptr);
        !config.is_null()) {
        vector["output_memory"] = memory_from_config(config);
    }
    return vector;
}

Json config_of(const Placement& placement) {
    Json data{{"buffer_type", name_of(placement.memory.buffer)}, {"memory_layout", kMemoryLayouts[0]}};
    if (placement.is_sharded()) {
        const Sharding& sharding = placement.sharding();
        Json grid = Json::array();
        for (const auto& [start, end] : sharding.grid.ranges) {
            grid.push_back({{"start", {{"x", start.x}, {"y", start.y}}}, {"end", {{"x", end.x}, {"y", end.y}}}});
        }
        data["memory_layout"] = kMemoryLayouts.at(kFirstShardedLayout + static_cast<std::size_t>(sharding.strategy));
        data["shard_spec"] = {{"grid", grid},
                              {"orientation", static_cast<int>(sharding.orientation)},
                              {"shape", {placement.shard.height, placement.shard.width}}};
    }
    return {{"type", "ttnn._ttnn.tensor.MemoryConfig"}, {"data", data}};
}

const UnaryOp* op_of_module(std::string_view module) {
    // eltwise.unary_complex has modules named as real ops are.
    if (module.find("complex") != std::string_view::npos) {
        return nullptr;
    }
    std::string_view name = module.substr(module.rfind('.') + 1);
    for (const std::string_view suffix : {"_model_traced", "_sharded", "_interleaved", "_pytorch2", "_forge", "_survey",
                                          "_ng", "_output", "_unary", "_int32", "_"}) {
        name.remove_suffix(name.ends_with(suffix) ? suffix.size() : 0);
    }
    try {
        return &find_op(name);
    } catch (const InputError&) {
        return nullptr;
    }
}

std::string some_of(const std::set<std::string>& names) {
    constexpr std::ptrdiff_t kMost = 5;
    const std::ptrdiff_t shown = std::min(std::ssize(names), kMost);
    return fmt::format("{}{}", fmt::join(names.begin(), std::next(names.begin(), shown), ", "),
                       shown < std::ssize(names) ? ", ..." : "");
}

}  // namespace

const UnaryOp* TtMetalTranslator::find_op(std::string_view module) {
    const auto known = ops_.find(module);
    return (known != ops_.end() ? known : ops_.emplace(module, op_of_module(module)).first)->second;
}

void TtMetalTranslator::leave_out(std::string_view module) {
    modules_left_out_.insert(quote(module));
    ++left_out_;
}

std::optional<Vector> TtMetalTranslator::translate(const Json& parameters, const VectorDefaults& defaults) {
    Parameters given(parameters);
    try {
        Vector vector = parse_vector(vector_from(given, *defaults.op), defaults);
        for (auto item = given.rest().begin(); item != given.rest().end(); ++item) {
            parameters_ignored_.insert(quote(item.key()));
        }
        return vector;
    } catch (const UnsupportedRecord& what) {
        ++unsayable_[what.what()];
        return std::nullopt;
    }
}

std::vector<std::string> TtMetalTranslator::remarks() const {
    std::vector<std::string> remarks;
    if (left_out_ > 0) {
        remarks.push_back(fmt::format("left out {} of tt-metal's records, of modules with no op here: {}", left_out_,
                                      some_of(modules_left_out_)));
    }
    for (const auto& [what, count] : unsayable_) {
        remarks.push_back(fmt::format("left out {} of tt-metal's records, with {}", count, what));
    }
    if (!parameters_ignored_.empty()) {
        remarks.push_back("ignored parameters of tt-metal's that a vector has no place for: " +
                          some_of(parameters_ignored_));
    }
    return remarks;
}

std::string tt_metal_module(const Vector& vector) {
    return fmt::format("eltwise.unary.{0}.{0}{1}", vector.op->name, vector.memory.sharding ? "_sharded" : "");
}

Json tt_metal_parameters(const Vector& vector) {
    std::string dtype(name_of(vector.dtype));
    for (char& letter : dtype) {
        letter = letter >= 'a' && letter <= 'z' ? static_cast<char>(letter - 'a' + 'A') : letter;
    }
    Json parameters = parse_json(params_json(vector));
    parameters["input_a_dtype"] = "DataType." + dtype;
    const std::optional<Sharding>& sharding = vector.memory.sharding;
    const bool has_spec = sharding && !sharding->shard_shape;
    if (has_spec) {
        parameters["input_spec"] = {{"input_shape", vector.shape.dims},
                                    {"X", sharding->grid.bounds().columns()},
                                    {"Y", sharding->grid.bounds().rows()},
                                    {"sharding_strategy", name_of(sharding->strategy)},
                                    {"shard_orientation", name_of(sharding->orientation)},
                                    {"tensor_hw_as_shard_shape", sharding->hw_as_shard_shape},
                                    {"input_layout", fmt::format("{}_LAYOUT", name_of(vector.layout))},
                                    {"shard_height_mul_of_32", sharding->tile_layout}};
    } else {
        parameters["input_shape"] = vector.shape.dims;
        parameters["input_a_layout"] = fmt::format("Layout.{}", name_of(vector.layout));
        parameters["input_a_memory_config"] = config_of(vector.input_placement());
    }
    if (!has_spec || vector.output_memory) {
        parameters["output_memory_config"] = config_of(vector.output_placement());
    }
    return parameters;
}

}  // namespace sweep
