#include "harness/cli/flags/device_flags.h"

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <set>

#include "harness/devices/model/fault.h"
#include "harness/devices/ttnn/interpreter.h"
#include "results/conditions/hazards.h"
#include "shard_spec/comma_list.h"
#include "shard_spec/error.h"
#include "sweeps/suites/selection.h"

namespace sweep {
namespace {

constexpr auto kDevices = std::to_array<std::string_view>({"model", "ttnn"});

// In one spelling and one order, so that equal runs have equal settings.
std::string canonical_list(const std::vector<std::string>& lists, std::string_view what,
                           std::span<const std::string_view> known) {
    std::set<std::string_view> names;
    for (const std::string& list : lists) {
        for (const std::string& name : split_at_commas(list)) {
            names.insert(known[index_of_name(what, name, known)]);
        }
    }
    return fmt::format("{}", fmt::join(names, ","));
}

}  // namespace

void DeviceFlags::declare(Flags& flags) {
    flags.about(Purpose::kDevice)
        .add("--python", options.python, "The interpreter that has ttnn; by default $SWEEP_PYTHON or python3");
    declare_without_python(flags);
}

void DeviceFlags::declare_without_python(Flags& flags) {
    flags.about(Purpose::kDevice)
        .add("--device", options.device,
             "ttnn, or model (no hardware runs); by default ttnn if the interpreter has it");
    flags.about(Purpose::kDevice)
        .add_file("--simulator", options.simulator, "Run TT-NN on this libttsim.so, and not on a card");
    flags.about(Purpose::kDevice)
        .add("--chip", options.chip, "The chip that vectors are made for; by default the one that opens");
    flags.about(Purpose::kCards)
        .add("--device-id", device_ids, "The card to open; repeat it for a worker on each", 0, 4095);
    flags.about(Purpose::kCards)
        .add("--timeout", options.timeout_seconds,
             "Seconds for one vector; by default they suit the device, op and size", 0.001, 1e7);
    flags.about(Purpose::kCards)
        .add("--reset-command", options.reset_command,
             "Run on a card that has hung or is wedged; by default $TT_SMI_RESET_COMMAND");
    flags.about(Purpose::kRules).add("--verdict", verdict, "elements (the default), or pcc to judge as tt-metal does");
    flags.about(Purpose::kRules)
        .add("--runtime", options.runtime, "The TT-NN version whose rules hold; by default the device's");
    flags.about(Purpose::kRules).add("--allow", allowed_rules, "Switch a rule off");
    flags.about(Purpose::kTests).add("--fault", faults, "Plant a fault in the model");
}

void DeviceFlags::heed(const KnownIssues& known) {
    options.skips = known.skips();
    options.hazards = known.hazards();
}

DeviceOptions DeviceFlags::resolve() const {
    DeviceOptions resolved = options;
    if (!options.device.empty()) {
        resolved.device = kDevices.at(index_of_name("device", options.device, kDevices));
    } else if (!options.python.empty() || !options.simulator.empty()) {
        resolved.device = "ttnn";
    } else {
        resolved.device = faults.empty() && has_ttnn(options) ? "ttnn" : "model";
    }
    if (!options.simulator.empty()) {
        resolved.simulator = std::filesystem::absolute(options.simulator);
    }
    if (!options.chip.empty() || resolved.device == "model") {
        resolved.chip = options.chip.empty() ? chips().front().name : find_chip(options.chip).name;
    }
    if (!options.runtime.empty()) {
        check_runtime_flag(options.runtime);
    }
    resolved.fault = canonical_list(faults, "fault", fault_names());
    std::vector<std::string_view> rules = rule_names();
    rules.push_back(kHazardRule);
    resolved.allow = canonical_list(allowed_rules, "rule", rules);
    resolved.device_id = device_ids.empty() ? 0 : device_ids.front();
    resolved.criteria.method =
        verdict.empty() ? VerdictMethod::kElements : parse_name<VerdictMethod>("verdict", verdict);
    if (const char* command = std::getenv("TT_SMI_RESET_COMMAND")) {
        resolved.card_reset_command = command;
    }
    if (std::set(device_ids.begin(), device_ids.end()).size() < device_ids.size()) {
        throw InputError("a --device-id is given twice");
    }
    if (resolved.device != "model" && !resolved.fault.empty()) {
        throw InputError("--fault plants a fault in the model, and cannot go with --device ttnn");
    }
    if (resolved.device == "model" && !(resolved.python.empty() && resolved.simulator.empty())) {
        throw InputError("--python and --simulator choose a TT-NN, and cannot go with --device model");
    }
    return resolved;
}

DeviceOptions DeviceFlags::resolve_like(const Run& run) const {
    const auto inherit = [](std::string& given, const std::string& stored) { given = given.empty() ? stored : given; };
    DeviceFlags merged = *this;
    inherit(merged.options.device,
            run.device == "model" && options.python.empty() && options.simulator.empty() ? "model" : "ttnn");
    inherit(merged.options.chip, run.chip);
    inherit(merged.options.runtime, run.setting("runtime"));
    inherit(merged.verdict, run.setting("verdict"));
    for (const std::string& rule : split_at_commas(run.setting("allow"))) {
        // Leave to hang a card is given one command at a time.
        merged.allowed_rules.push_back(rule == kHazardRule ? "" : rule);
    }
    if (!equal_ignoring_case(merged.options.device, "model")) {
        inherit(merged.options.python, run.setting("python"));
        inherit(merged.options.simulator, device_ids.empty() ? run.setting("simulator") : "");
    } else if (faults.empty()) {
        merged.faults = {run.setting("fault")};
    }
    // Those of the run come first, and then those of --known.
    for (const auto& [list, name] : {std::pair(&merged.options.skips, "skips"), {&merged.options.hazards, "hazards"}}) {
        const std::string stored = run.setting(name);
        *list = list->empty() || stored.empty() ? stored + *list
                                                : stored.substr(0, stored.size() - 1) + "," + list->substr(1);
    }
    merged.options.criteria = suite_criteria(run.setting("suite"));
    return merged.resolve();
}

}  // namespace sweep
