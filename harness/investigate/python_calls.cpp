#include "harness/investigate/python_calls.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "sweeps/vector/ttnn_call.h"

namespace sweep {
namespace {

std::string placing_arguments(const Vector& vector, DType dtype, std::string_view config) {
    const Json tile = tile_call(vector);
    return fmt::format("dtype=ttnn.{}, layout=ttnn.{}_LAYOUT, device=device, memory_config={}{}", name_of(dtype),
                       name_of(vector.layout), config, tile.is_null() ? "" : ", tile=" + python_text(tile));
}

}  // namespace

std::string python_import(const UnaryOp& op) {
    const std::size_t colon = op.function().find(':');
    return colon == std::string_view::npos ? ""
                                           : fmt::format("import sys\n\nsys.path.insert(0, {})\nimport {}\n",
                                                         dump_json(op.module_folder), op.function().substr(0, colon));
}

std::string python_host_dtype(DType dtype) {
    return fmt::format("torch.{}",
                       name_of(is_integer(dtype) && dtype != DType::kUint8 ? DType::kInt32 : record_of(dtype).host));
}

std::string_view python_output_config(const Vector& vector) {
    return vector.output_memory ? "output_config" : "config";
}

std::string python_output_arguments(const Vector& vector) {
    return placing_arguments(vector, vector.result_dtype(), python_output_config(vector));
}

std::string python_upload(const Vector& vector) {
    std::string text = fmt::format("config = {}\ntensor = ttnn.from_torch(\n    values, {}\n)\n",
                                   python_text(memory_config_call(vector.input_placement())),
                                   placing_arguments(vector, vector.dtype, "config"));
    if (vector.output_memory) {
        text += fmt::format("output_config = {}\n", python_text(memory_config_call(vector.output_placement())));
    }
    return text;
}

std::string python_call(const Vector& vector) {
    if (vector.output == OutputMode::kNew) {
        return fmt::format(
            "output = {}\n",
            python_op_call(vector, "tensor", fmt::format("memory_config={}", python_output_config(vector))));
    }
    const std::string given =
        vector.output == OutputMode::kInPlace
            ? "tensor"
            : fmt::format("ttnn.from_torch(\n    torch.full({}, 123, dtype={}), {}\n)",
                          to_string(vector.output_shape.value_or(vector.shape)),
                          python_host_dtype(vector.result_dtype()), python_output_arguments(vector));
    return fmt::format("output = {}\n{}\n", given, python_op_call(vector, "tensor", "output_tensor=output"));
}

std::string python_earlier_call(const Vector& vector) {
    return fmt::format("values = torch.full({}, 1, dtype={})\n", to_string(vector.shape),
                       python_host_dtype(vector.dtype)) +
           python_upload(vector) + python_call(vector);
}

}  // namespace sweep
