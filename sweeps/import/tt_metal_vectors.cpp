#include "sweeps/import/tt_metal_vectors.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "shard_spec/error.h"
#include "sweeps/import/tt_metal_parameters.h"
#include "sweeps/json/json_records.h"

namespace sweep {
namespace {

bool is_manifest(const std::filesystem::path& path) {
    return path.filename() == "export_manifest.json" || path.filename() == "generation_manifest.json";
}

}  // namespace

bool is_tt_metal_vectors(const std::filesystem::path& path) {
    std::error_code unreadable;
    if (std::filesystem::is_directory(path, unreadable) || is_manifest(path)) {
        return true;
    }
    const std::string head = squeezed_head(path);
    const auto has_key = [&](const char* key) {
        return head.find('"' + std::string(key) + "\":") != std::string::npos;
    };
    return head.starts_with('{') && !has_key("vector") && !has_key("tests") &&
           std::ranges::any_of(std::array{"sweep_name", "input_spec", "input_specs", "input_shape"}, has_key);
}

void for_each_tt_metal_vector(const std::filesystem::path& path, const TtMetalVectorSink& take) {
    for (const std::filesystem::path& file : json_files(path)) {
        if (is_manifest(file)) {
            continue;
        }
        const Json suites = read_json_records(file, [&](const Json& parameters, std::string_view hash) {
            const Json* module = optional_key(parameters, "sweep_name");
            take(parameters, hash, module != nullptr ? as_text(*module, "sweep_name") : file.stem().string());
        });
        if (!suites.is_object()) {
            throw InputError(file.string() + ": tt-metal's vectors are an object of suites, not a list or a value");
        }
        for (auto suite = suites.begin(); suite != suites.end(); ++suite) {
            expect_records(suite.value(), file, "the suite " + quote(suite.key()));
        }
    }
}

std::vector<std::string> read_tt_metal_vectors(const std::filesystem::path& path, const VectorDefaults& defaults,
                                               const VectorSink& take) {
    std::error_code unreadable;
    const bool is_folder = std::filesystem::is_directory(path, unreadable);
    TtMetalTranslator translator;
    for_each_tt_metal_vector(path, [&](const Json& parameters, std::string_view /*hash*/, std::string_view module) {
        if (const Json* status = optional_key(parameters, "status");
            status != nullptr && as_text(*status, "status").ends_with("ARCHIVED")) {
            return;
        }
        const UnaryOp* op = translator.find_op(module);
        if (op == nullptr && is_folder) {
            translator.leave_out(module);
        } else if (op == nullptr && defaults.op == nullptr) {
            throw InputError("the module " + quote(module) +
                             " names no op that `sweep list` shows; choose one with --op");
        } else if (std::optional<Vector> vector = translator.translate(
                       parameters, {.op = op != nullptr ? op : defaults.op, .seed = defaults.seed})) {
            take(std::move(*vector));
        }
    });
    return translator.remarks();
}

}  // namespace sweep
