#include "harness/record/recorder_folder.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <system_error>

#include "kernels/ops/catalogue.h"
#include "shard_spec/error.h"
#include "sweeps/json/json_input.h"

namespace sweep {

// The Python files of this folder, embedded by the build.
const std::map<std::string_view, std::string_view>& recorder_files();

RecorderFolder::RecorderFolder(bool read_values) {
    // Python compares the folder's name with its own search path, where names are absolute and normal.
    std::string name = (std::filesystem::canonical(std::filesystem::temp_directory_path()) / "sweep-record-XXXXXX");
    if (mkdtemp(name.data()) == nullptr) {
        throw MachineError(fmt::format("cannot make {}: {}", name, std::generic_category().message(errno)));
    }
    path_ = name;
    Json functions = Json::array();
    for (const UnaryOp& op : catalogue()) {
        functions.push_back(op.function());
    }
    const std::string settings = dump_json({{"functions", functions}, {"read_values", read_values}});
    std::map<std::string_view, std::string_view> files = recorder_files();
    files["settings.json"] = settings;
    for (const auto& [file, text] : files) {
        if (!(std::ofstream(path_ / file) << text << std::flush)) {
            std::error_code ignored;
            std::filesystem::remove_all(path_, ignored);
            throw MachineError("cannot write the recorder in " + name);
        }
    }
}

RecorderFolder::~RecorderFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

}  // namespace sweep
