// A file of the user's own ops. Reading it runs none of the code that it names.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "kernels/ops/op.h"

namespace sweep {

// A declared op, and what it takes Python to complete.
struct OwnOp {
    UnaryOp* op = nullptr;
    // "module:attribute". Empty for TT-NN's golden function.
    std::string reference{};
    // Otherwise the device is asked.
    bool has_dtypes = false;
    // Empty for a function of `ttnn` that was only named.
    std::string file{};
};

// Declares each of them. Throws InputError.
std::vector<OwnOp> read_ops_file(const std::filesystem::path& path);

}  // namespace sweep
