#include "harness/devices/ttnn/messages.h"

#include <nlohmann/json.hpp>

#include "harness/devices/ttnn/last_words.h"

namespace sweep {
namespace {

template <typename Value>
void read_optional(const Json& message, const char* key, std::optional<Value>& value) {
    if (const Json* found = optional_key(message, key)) {
        value = found->get<Value>();
    }
}

}  // namespace

Target read_target(const Json& greeting) {
    const auto text = [&](const char* key) {
        const Json* value = optional_key(greeting, key);
        return value == nullptr ? std::string() : value->get<std::string>();
    };
    Target target{.platform = greeting.at("platform"),
                  .arch = text("arch"),
                  .board = text("board"),
                  .grid_x = greeting.at("grid").at("x"),
                  .grid_y = greeting.at("grid").at("y"),
                  .runtime = greeting.at("runtime"),
                  .runtime_commit = text("commit"),
                  .extensions = greeting.value("extensions", decltype(Target::extensions)()),
                  .compiled_keys = text("compiled_keys")};
    read_optional(greeting, "usable_l1_bytes", target.usable_l1_bytes);
    return target;
}

Result read_figures(const Json& answer, Stage stage) {
    Result result;
    read_optional(answer, "upload_us", result.upload_us);
    read_optional(answer, "op_us", result.op_us);
    read_optional(answer, "warm_op_us", result.warm_op_us);
    read_optional(answer, "download_us", result.download_us);
    read_optional(answer, "idle_us", result.idle_us);
    read_optional(answer, "kernels_ready", result.kernels_ready);
    if (answer.at("event") == "refused") {
        result.message = answer.at("message");
        const Status refusal = answer.value("out_of_memory", false) ? Status::kOutOfMemory : Status::kError;
        result.status = reports_device_timeout(result.message) ? Status::kTimeout : refusal;
        result.stage = stage;
        return result;
    }
    read_optional(answer, "guards_adjacent", result.guards_adjacent);
    read_optional(answer, "poisoned", result.poisoned);
    return result;
}

Output read_output(const Json& answer, const HostTensor& values) {
    Output output{.mismatch = answer.value("mismatch", "")};
    if (answer.at("has_values")) {
        output.values = values;
    }
    if (const Json* trespass = optional_key(answer, "trespass")) {
        for (const Json& core : trespass->at("cores")) {
            output.trespassed_cores.push_back({core.at(0), core.at(1)});
        }
        const std::vector<Core>& cores = output.trespassed_cores;
        output.trespass = describe_trespass(trespass->at("place").get<std::string>(),
                                            cores.empty() ? std::nullopt : std::optional(cores.front()));
    }
    return output;
}

}  // namespace sweep
