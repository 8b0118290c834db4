// The vectors that tt-metal's sweep framework exports. Everything here throws InputError.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sweeps/vector/vector_json.h"

namespace sweep {

// Whether it is a folder, a file that starts as vectors_export/<module>.json does, or a manifest from beside one.
bool is_tt_metal_vectors(const std::filesystem::path& path);

// The op comes from the module's name, else from `defaults`. In a folder, modules of other ops are left out. Returns
// remarks for the user on what was left out or ignored.
std::vector<std::string> read_tt_metal_vectors(const std::filesystem::path& path, const VectorDefaults& defaults,
                                               const VectorSink& take);

// Each vector as it stands in the file, with its hash and the name of its module.
using TtMetalVectorSink = std::function<void(const Json& parameters, std::string_view hash, std::string_view module)>;
void for_each_tt_metal_vector(const std::filesystem::path& path, const TtMetalVectorSink& take);

}  // namespace sweep
