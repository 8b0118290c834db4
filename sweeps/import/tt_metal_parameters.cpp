#include "sweeps/import/tt_metal_parameters.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "sweeps/import/tt_metal_record.h"
#include "sweeps/import/tt_metal_scalars.h"
#include "sweeps/import/ttnn_objects.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

// Keys of a vector that tt-metal has no parameter for. They go by our names.
constexpr std::array kOwnKeys{"fused", "grad_memory", "pad_value", "padded_shape", "scalar_types"};

// Every name under which a record may hold this field of the op's input.
TtMetalRecord::Names input_field(std::string_view field, TtMetalRecord::Names others = {}) {
    TtMetalRecord::Names names;
    for (const char* tensor : {"input_a", "input", "arg0", "input_tensor", "input_tensor_a"}) {
        names.push_back(fmt::format("{}_{}", tensor, field));
    }
    std::ranges::move(others, std::back_inserter(names));
    return names;
}

void expect_on_device(const std::optional<Json>& storage) {
    if (storage && !dump_json(*storage).ends_with("DEVICE\"")) {
        throw UnsupportedRecord("a tensor that is not on the device");
    }
}

// Only `sweep record` and the tracer of 2025 see a tensor's tiles.
void add_tiles(TtMetalRecord& record, Json& vector) {
    if (const std::optional<Json> tile = record.take(input_field("tile"))) {
        vector["tile"] = numbers_in(*tile);
    }
    if (record.take(input_field("transposed_tile")).value_or(false) == true) {
        throw UnsupportedRecord("transposed tiles");
    }
    if (const std::optional<Json> padded = record.take(input_field("padded_shape"))) {
        vector["padded_shape"] = *padded;
    }
}

// A vector has one of each for all of a call's tensors.
void expect_like_input(TtMetalRecord& record, const std::string& tensor, const Json& vector, std::string_view what) {
    expect_on_device(record.take({tensor + "_storage_type"}));
    record.take({tensor + "_tensor_placement"});
    record.take({tensor + "_padded_shape"});
    const std::optional<Json> layout = record.take({tensor + "_layout"});
    if (layout && vector["layout"] != layout_from_ttnn(*layout)) {
        throw UnsupportedRecord(fmt::format("{} in another layout", what));
    }
    const std::optional<Json> tile = record.take({tensor + "_tile"});
    if (record.take_flag(tensor + "_transposed_tile") || (tile && *tile != vector.value("tile", *tile))) {
        throw UnsupportedRecord(fmt::format("{} with other tiles", what));
    }
}

void add_gradient(TtMetalRecord& record, Json& vector) {
    const std::optional<Json> shape = record.take({"grad_tensor_shape"});
    if (!shape) {
        return;
    }
    expect_like_input(record, "grad_tensor", vector, "a gradient");
    const std::optional<Json> dtype = record.take({"grad_tensor_dtype"});
    if (shape_from_ttnn(*shape) != vector["shape"] || (dtype && vector["dtype"] != dtype_from_ttnn(*dtype))) {
        throw UnsupportedRecord("a gradient of another shape or dtype than the input's");
    }
    if (const std::optional<Json> config = record.take({"grad_tensor_memory_config"})) {
        vector["grad_memory"] = memory_from_ttnn(*config);
    }
}

Json scalar_types_of(const Json& params, const UnaryOp& op) {
    Json types = Json::object();
    for (const ScalarSpec& spec : op.scalars) {
        if (const auto value = params.find(spec.name); spec.is_real() && value != params.end() && value->is_number()) {
            types[std::string(spec.name)] = value->is_number_integer() ? "int" : "float";
        }
    }
    return types;
}

// The arguments of create_sharded_memory_config_, as the sharded sweeps hold them.
Json memory_from_spec(TtMetalRecord& spec) {
    Json grid;
    if (const std::optional<Json> size = spec.take({"core_grid_size"})) {
        if (as_array(*size, "core_grid_size").size() != 2) {
            throw InputError("core_grid_size must be (y, x), not " + quote(dump_json(*size)));
        }
        grid = {{"y", size->at(0)}, {"x", size->at(1)}};
    } else if (spec.rest().contains("X") || spec.rest().contains("Y")) {
        grid["y"] = spec.require({"Y"});
        grid["x"] = spec.require({"X"});
    } else {
        throw UnsupportedRecord("a sharding that only the module's script spells out");
    }
    const std::string strategy = enum_name(spec.require({"sharding_strategy"}), "sharding_strategy");
    // An older spelling of BLOCK with the last two dimensions as the shard.
    const bool tensor_hw = equal_ignoring_case(strategy, "TENSOR_HW");
    Json memory{{"strategy", tensor_hw ? "BLOCK" : strategy}, {"grid", grid}};
    memory["orientation"] = enum_name(spec.require({"shard_orientation"}), "shard_orientation");
    memory["hw_as_shard_shape"] = spec.take_flag("tensor_hw_as_shard_shape") || tensor_hw;
    memory["tile_layout"] = spec.take_flag("shard_height_mul_of_32");
    memory["buffer"] = enum_name(spec.take({"buffer_type"}).value_or("L1"), "buffer_type");
    return memory;
}

// Null unless the sharding is given by those arguments.
Json spec_of(const Memory& memory) {
    if (!memory.sharding || memory.sharding->shard_shape) {
        return nullptr;
    }
    const Sharding& sharding = *memory.sharding;
    Json spec{{"X", sharding.grid.bounds().columns()},
              {"Y", sharding.grid.bounds().rows()},
              {"sharding_strategy", name_of(sharding.strategy)},
              {"shard_orientation", name_of(sharding.orientation)},
              {"tensor_hw_as_shard_shape", sharding.hw_as_shard_shape},
              {"shard_height_mul_of_32", sharding.tile_layout}};
    if (memory.buffer != Buffer::kL1) {
        spec["buffer_type"] = name_of(memory.buffer);
    }
    return spec;
}

Json input_from(TtMetalRecord& record) {
    const std::optional<Json> shape = record.take(input_field("shape", {"shape", "self"}));
    if (!shape) {
        throw UnsupportedRecord("no input shape under a name that is known here");
    }
    expect_on_device(record.take(input_field("storage_type", {"storage_type"})));
    // On a mesh, TT-NN gives a tensor the shape of one chip's part, and each chip makes the call on its own.
    record.take(input_field("tensor_placement"));
    Json vector{{"shape", shape_from_ttnn(*shape)}, {"memory", "DRAM"}, {"layout", "TILE"}};
    std::optional<Json> dtype = record.take(input_field("dtype"));
    // Beside one of those names, `dtype` is the output's.
    dtype = dtype ? dtype : record.take({"dtype"});
    vector["dtype"] = dtype_from_ttnn(dtype.value_or("bfloat16"));
    if (const std::optional<Json> layout = record.take(input_field("layout", {"layout"}))) {
        vector["layout"] = layout_from_ttnn(*layout);
    }
    add_tiles(record, vector);
    if (optional_key(record.rest(), "sharding_strategy") != nullptr) {
        vector["memory"] = memory_from_spec(record);
    } else if (const std::optional<Json> config = record.take(input_field("memory_config"))) {
        vector["memory"] = memory_from_ttnn(*config);
    }
    return vector;
}

void add_output_tensor(TtMetalRecord& record, Json& vector) {
    const std::optional<Json> shape = record.take({"output_tensor_shape"});
    if (!shape) {
        return;
    }
    vector["output"] = name_of(OutputMode::kPreallocated);
    vector["output_shape"] = shape_from_ttnn(*shape);
    expect_like_input(record, "output_tensor", vector, "an output tensor");
    if (const std::optional<Json> dtype = record.take({"output_tensor_dtype"})) {
        vector["output_dtype"] = dtype_from_ttnn(*dtype);
    }
    if (const std::optional<Json> config = record.take({"output_tensor_memory_config"})) {
        vector["output_memory"] = memory_from_ttnn(*config);
    }
}

// typecast(x, dtype) and typecast(x, input_dtype, output_dtype) give it by position.
std::optional<Json> take_output_dtype(TtMetalRecord& record) {
    std::optional<Json> dtype;
    for (const char* name : {"arg1", "arg2"}) {
        if (const Json* value = optional_key(record.rest(), name);
            value != nullptr && value->is_string() && as_text(*value, name).starts_with("DataType")) {
            dtype = record.take({name});
        }
    }
    const std::optional<Json> keyword = record.take({"dtype", "output_dtype"});
    return dtype ? dtype : keyword;
}

void add_output(TtMetalRecord& record, const TtMetalModule& module, Json& vector) {
    vector["output"] = name_of(record.take_flag("inplace") ? OutputMode::kInPlace : module.output);
    // tt-metal fills in `output_memory_config` for a traced call too, so the call's own keyword comes first.
    const std::optional<Json> filled_in = record.take({"output_memory_config"});
    if (const std::optional<Json> config = record.take({"memory_config"}); config || filled_in) {
        vector["output_memory"] = memory_from_ttnn(config ? *config : *filled_in);
    }
    if (const std::optional<Json> dtype = take_output_dtype(record)) {
        vector["output_dtype"] = dtype_from_ttnn(*dtype);
    }
    add_output_tensor(record, vector);
    if (const std::optional<Json> given = record.take({"output_spec"})) {
        TtMetalRecord spec(*given);
        vector["output_memory"] = memory_from_spec(spec);
    }
    const bool casts = module.op->conversion != Conversion::kNone;
    if (casts && !vector.contains("output_dtype")) {
        throw UnsupportedRecord("a cast that names no dtype");
    }
    if (module.is_traced && !casts && vector["output"] != name_of(OutputMode::kPreallocated) &&
        vector.value("output_dtype", vector["dtype"]) != vector["dtype"]) {
        throw UnsupportedRecord("a new output of another dtype");
    }
    if (const std::optional<Json> cores = record.take({"sub_core_grids"})) {
        vector["sub_core_grids"] = grid_from_ttnn(*cores);
    }
}

// A module that has both forms of a binary op describes a second tensor even where it passes `scalar`.
void expect_one_tensor(TtMetalRecord& record) {
    const Json& rest = record.rest();
    if (optional_key(rest, "scalar") != nullptr || optional_key(rest, "arg1") != nullptr) {
        for (const char* name : {"input_b_dtype", "input_b_layout", "input_b_memory_config"}) {
            record.take({name});
        }
    }
    for (auto item = rest.begin(); item != rest.end(); ++item) {
        const std::string& name = item.key();
        if (!item->is_null() && !name.starts_with("output_tensor_") &&
            (name.ends_with("_shape") || name.starts_with("input_b_") || (name == "other" && item->is_array()))) {
            throw UnsupportedRecord("a second tensor");
        }
    }
}

}  // namespace

Vector vector_from_tt_metal(const Json& parameters, const TtMetalModule& module, ImportNotes& notes) {
    TtMetalRecord record(parameters);
    Json vector = input_from(record);
    add_gradient(record, vector);
    for (const char* key : kOwnKeys) {
        if (const std::optional<Json> value = record.take({key})) {
            // What Python would spell otherwise is still the text that we wrote.
            const bool is_json = value->is_string() && as_text(*value, key).starts_with('{');
            vector[key] = is_json ? parse_json(as_text(*value, key)) : *value;
        }
    }
    expect_one_tensor(record);
    add_output(record, module, vector);
    vector["params"] = take_params(record, module, notes);
    if (Json types = scalar_types_of(vector["params"], *module.op); module.is_verbatim && !types.empty()) {
        vector["scalar_types"] = std::move(types);
    }
    return parse_vector(vector, {.op = module.op});
}

Json tt_metal_parameters(const Vector& vector) {
    Json parameters = parse_json(params_json(vector));
    parameters["input_a_dtype"] = dtype_to_ttnn(vector.dtype);
    const std::string layout = fmt::format("Layout.{}", name_of(vector.layout));
    Json spec = spec_of(vector.memory);
    if (spec.is_null()) {
        parameters["input_shape"] = vector.shape.dims;
        parameters["input_a_layout"] = layout;
        parameters["input_a_memory_config"] = memory_to_ttnn(vector.input_placement());
    } else {
        spec["input_shape"] = vector.shape.dims;
        spec["input_layout"] = fmt::format("{}_LAYOUT", name_of(vector.layout));
        parameters["input_spec"] = spec;
    }
    if (spec.is_null() || vector.output_memory) {
        parameters["output_memory_config"] = memory_to_ttnn(vector.output_placement());
    }
    // The config has the shard that the arguments lead to, and a vector's id depends on the arguments.
    if (const Json output_spec = spec_of(vector.output_memory.value_or(Memory{})); !output_spec.is_null()) {
        parameters["output_spec"] = output_spec;
    }
    if (vector.output_dtype || vector.op->conversion != Conversion::kNone) {
        parameters["output_dtype"] = dtype_to_ttnn(vector.result_dtype());
    }
    if (vector.output == OutputMode::kPreallocated) {
        parameters["output_tensor_shape"] = vector.output_shape.value_or(vector.shape).dims;
        parameters["output_tensor_layout"] = layout;
    } else if (vector.output == OutputMode::kInPlace) {
        parameters["inplace"] = true;
    }
    if (vector.tile != kUsualTile) {
        parameters["input_a_tile"] = {vector.tile.height, vector.tile.width};
    }
    if (vector.sub_core_grids) {
        parameters["sub_core_grids"] = grid_to_ttnn(*vector.sub_core_grids);
    }
    const Json keys = parse_json(canonical_json(vector));
    for (const char* key : kOwnKeys) {
        if (const Json* value = optional_key(keys, key)) {
            parameters[key] = value->is_structured() ? Json(dump_json(*value)) : *value;
        }
    }
    return parameters;
}

}  // namespace sweep
