// tt-metal's files of calls: its sweeps' exported vectors, the model tracer's JSON, the per-model op lists,
// and what TT-NN writes with --trace-params.
// Everything here throws InputError.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "sweeps/json/json_input.h"
#include "sweeps/vector/vector.h"

namespace sweep {

enum class TtMetalFile : std::uint8_t { kNone, kFolder, kManifest, kVectors, kTrace, kOpList, kTraceParams };

// By how the file starts.
TtMetalFile tt_metal_file_kind(const std::filesystem::path& path);

struct TtMetalSelection {
    // Records of other ops are not looked at. With none, all are. A sole op is also that of a file that names none.
    std::vector<const UnaryOp*> ops{};
    std::uint64_t seed = 0;
    VectorSink take{};
    // For the calls of an op list, of which only the op, the params and the shape are known.
    VectorSink take_shape{};
};

// A file, or a folder with its subfolders. Returns remarks for the user on what was left out or ignored.
std::vector<std::string> read_tt_metal_vectors(const std::filesystem::path& path, const TtMetalSelection& selection);

// Each exported vector of a file or folder as it stands there, with its hash, the name of its module, and its line.
using TtMetalVectorSink =
    std::function<void(const Json& parameters, std::string_view hash, std::string_view module, std::size_t line)>;
void for_each_tt_metal_vector(const std::filesystem::path& path, const TtMetalVectorSink& take);

}  // namespace sweep
