#include "results/store/loaded_kernels.h"

#include <filesystem>
#include <nlohmann/json.hpp>

namespace sweep {

std::string kernels_json(const LoadedKernels& kernels) {
    Json json = Json::object();
    for (const auto& [folder, print] : kernels) {
        json[folder] = Json::array({print.bytes, print.sources});
    }
    return dump_json(json);
}

std::optional<LoadedKernels> parse_kernels(const Json& json) {
    if (!json.is_object()) {
        return std::nullopt;
    }
    LoadedKernels kernels;
    for (const auto& [folder, print] : json.items()) {
        if (!print.is_array() || print.size() != 2 || !print[0].is_string() || !print[1].is_string()) {
            return std::nullopt;
        }
        kernels[folder] = {print[0], print[1]};
    }
    return kernels;
}

std::string kernel_name(const std::string& folder) {
    return std::filesystem::path(folder).parent_path().filename();
}

}  // namespace sweep
