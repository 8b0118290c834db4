// The kernels that a call loaded.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "sweeps/json/json_input.h"

namespace sweep {

// Two hashes.
struct KernelPrint {
    // Of what is loaded onto a core, with the firmware that it runs on.
    std::string bytes{};
    // Of every file that it was built from. Empty if one of them changed while the worker ran.
    std::string sources{};
};

// By the kernel's folder in the runtime's cache, which depends on how it is called and not on its source's content.
using LoadedKernels = std::map<std::string, KernelPrint>;

// As Result::kernels and the worker have them: {"folder": ["bytes", "sources"]}.
std::string kernels_json(const LoadedKernels& kernels);
// Empty for anything else.
std::optional<LoadedKernels> parse_kernels(const Json& json);

// "reader_unary"
std::string kernel_name(const std::string& folder);

}  // namespace sweep
