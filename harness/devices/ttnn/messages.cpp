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

Costs read_costs(const Json& message) {
    Costs costs;
    read_optional(message, "upload_us", costs.upload_us);
    read_optional(message, "op_us", costs.op_us);
    read_optional(message, "warm_op_us", costs.warm_op_us);
    read_optional(message, "download_us", costs.download_us);
    read_optional(message, "idle_us", costs.idle_us);
    read_optional(message, "kernels_ready", costs.kernels_ready);
    return costs;
}

void read_trespass(const Json& message, Account& account) {
    if (const Json* trespass = optional_key(message, "trespass")) {
        std::vector<Core>& cores = account.trespassed_cores;
        for (const Json& core : trespass->at("cores")) {
            cores.push_back({core.at(0), core.at(1)});
        }
        account.trespass = describe_trespass(trespass->at("place").get<std::string>(),
                                             cores.empty() ? std::nullopt : std::optional(cores.front()));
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
                  .dram_banks = greeting.value("dram_banks", 0),
                  .runtime = greeting.at("runtime"),
                  .runtime_commit = text("commit"),
                  .extensions = greeting.value("extensions", decltype(Target::extensions)()),
                  .compiled_keys = text("compiled_keys"),
                  .fingerprint = text("fingerprint"),
                  .host_fingerprint = text("host_fingerprint")};
    read_optional(greeting, "usable_l1_bytes", target.usable_l1_bytes);
    return target;
}

Answer read_message(const Json& message, Stage stage, const HostTensor& output, const HostTensor& input) {
    Answer answer{{.costs = read_costs(message)}};
    Account& account = answer.account;
    if (const Json* kernels = optional_key(message, "kernels")) {
        answer.kernels = parse_kernels(*kernels);
    }
    answer.edited_sources = message.value("edited", answer.edited_sources);
    if (message.at("event") != "done") {
        account.message = message.value("message", "");
        account.stage = stage;
        if (message.at("event") == "failed") {
            account.ending = reports_bad_alloc(account.message) ? Ending::kBadAlloc : Ending::kLost;
        } else if (reports_device_timeout(account.message)) {
            account.ending = Ending::kHung;
        } else {
            account.ending = message.value("out_of_memory", false) ? Ending::kDeviceFull : Ending::kRefused;
        }
        return answer;
    }
    account.ending = Ending::kAnswered;
    account.mismatch = message.value("mismatch", "");
    read_optional(message, "guards_adjacent", account.guards_adjacent);
    read_optional(message, "poisoned", account.poisoned);
    read_trespass(message, account);
    if (message.at("has_values")) {
        answer.output = output;
    }
    if (input.data != nullptr && message.value("read_back", false)) {
        answer.input = input;
    } else if (input.data != nullptr) {
        account.failed_check =
            "the input could not be read back: " + message.value("read_back_failure", "the worker gave no reason");
    }
    if (const Json* failure = optional_key(message, "guard_failure")) {
        account.failed_check = "the guard tensors could not be checked: " + failure->get<std::string>();
    }
    return answer;
}

}  // namespace sweep
