// A vector's calls to TT-NN, as Python statements that start from `device` and `values`.
#pragma once

#include <string>
#include <string_view>

#include "sweeps/vector/vector.h"

namespace sweep {

// The line that an op outside `ttnn` needs, or nothing.
std::string python_import(const UnaryOp& op);
// What PyTorch holds the dtype's values in: "torch.bfloat16".
std::string python_host_dtype(DType dtype);

// Sets `tensor`, and the memory configs of the input and the output.
std::string python_upload(const Vector& vector);
// After python_upload, sets `output`.
std::string python_call(const Vector& vector);
// Both, on ones.
std::string python_earlier_call(const Vector& vector);

// After python_upload: the name of the output's memory config, and from_torch's arguments for a tensor like the output.
std::string_view python_output_config(const Vector& vector);
std::string python_output_arguments(const Vector& vector);

}  // namespace sweep
