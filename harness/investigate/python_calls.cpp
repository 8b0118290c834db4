#include "harness/investigate/python_calls.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "kernels/ops/incoming_gradient.h"
#include "sweeps/vector/ttnn_call.h"

namespace sweep {
namespace {

std::string tile_argument(const Vector& vector) {
    const Json tile = tile_call(vector);
    return tile.is_null() ? "" : ", tile=" + python_text(tile);
}

std::string placing_arguments(const Vector& vector, DType dtype, std::string_view config) {
    return fmt::format("dtype=ttnn.{}, layout=ttnn.{}_LAYOUT, device=device, memory_config={}{}", name_of(dtype),
                       name_of(vector.layout), config, tile_argument(vector));
}

// Statements that put `values` on the device as `name`, padded as the vector's input is.
std::string upload_as(std::string_view name, const Vector& vector, DType dtype, std::string_view values,
                      std::string_view config) {
    if (!vector.has_own_padding()) {
        return fmt::format("{} = ttnn.from_torch(\n    {}, {}\n)\n", name, values,
                           placing_arguments(vector, dtype, config));
    }
    const std::string pad = is_integer(dtype)
                                ? fmt::to_string(static_cast<std::int32_t>(static_cast<std::int64_t>(vector.pad_value)))
                                : fmt::format("float(\"{}\")", vector.pad_value);
    return fmt::format(
        "# As ttnn.tilize_with_val_padding leaves a tensor.\npadded = torch.full({0}, {1}, dtype={2})\n"
        "padded[..., :{3}, :{4}] = {5}\npadded = ttnn.from_torch(padded, dtype=ttnn.{6}, layout=ttnn.TILE_LAYOUT{7})\n"
        "{8} = ttnn.to_device(ttnn.reshape(padded, ttnn.Shape({9}), ttnn.Shape({0})), device, memory_config={10})\n",
        to_string(vector.padded_shape()), dtype == vector.dtype ? pad : "0", python_host_dtype(dtype),
        vector.shape.height(), vector.shape.width(), values, name_of(dtype), tile_argument(vector), name,
        to_string(vector.shape), config);
}

// As incoming_gradient works it out.
std::string gradient_values() {
    return fmt::format(
        "# Each input has its own incoming gradient, picked by its bits.\n"
        "bits = values.to(torch.float32).view(torch.int32).to(torch.int64) % 2**32\n"
        "is_ordinary = (bits // 2**23 % 256 > 0) & (bits // 2**23 % 256 < 254)\n"
        "slopes = torch.as_tensor([{}]).to(torch.float32)[bits * {} % 2**32 // 2**28]\n"
        "slopes[~is_ordinary | ((slopes == 0) & (bits % 2**20 == 0))] = 1\n"
        "low_bits = (is_ordinary & (slopes != 0)) * (bits % 2**16)\n"
        "slopes = (slopes.view(torch.int32) + low_bits).to(torch.int32).view(torch.float32).to(values.dtype)\n",
        fmt::join(kGradientValues, ", "), kGradientHash);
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
    std::string text = fmt::format("config = {}\n", python_text(memory_config_call(vector.input_placement())));
    for (const auto& [role, placement] : vector.operands()) {
        if (role == Operand::Role::kGradient) {
            text += fmt::format("{}gradient_config = {}\n", gradient_values(),
                                vector.grad_memory ? python_text(memory_config_call(placement)) : "config");
            text += upload_as(name_of(role), vector, vector.dtype, "slopes", "gradient_config");
        } else if (role == Operand::Role::kZeros) {
            text += upload_as(name_of(role), vector, vector.dtype, "torch.full_like(values, 0)", "config");
        } else {
            text += upload_as("tensor", vector, vector.dtype, "values", "config");
        }
    }
    if (vector.output_memory) {
        text += fmt::format("output_config = {}\n", python_text(memory_config_call(vector.output_placement())));
    }
    return text;
}

std::string python_call(const Vector& vector) {
    if (vector.output == OutputMode::kNew) {
        return fmt::format(
            "output = {}{}\n",
            python_op_call(vector, "tensor", fmt::format("memory_config={}", python_output_config(vector))),
            vector.op->is_gradient() ? "[0]" : "");
    }
    const std::string filled =
        fmt::format("torch.full({}, 123, dtype={})", to_string(vector.output_shape.value_or(vector.shape)),
                    python_host_dtype(vector.result_dtype()));
    const std::string given = vector.output == OutputMode::kInPlace ? "output = tensor\n"
                                                                    : upload_as("output", vector, vector.result_dtype(),
                                                                                filled, python_output_config(vector));
    return fmt::format("{}{}\n", given,
                       python_op_call(vector, "tensor", fmt::format("{}=output", vector.op->output_keyword)));
}

std::string python_earlier_call(const Vector& vector) {
    return fmt::format("values = torch.full({}, 1, dtype={})\n", to_string(vector.shape),
                       python_host_dtype(vector.dtype)) +
           python_upload(vector) + python_call(vector);
}

}  // namespace sweep
