#include "harness/devices/device_options.h"

#include <algorithm>

#include <cstdlib>
#include "shard_spec/comma_list.h"

namespace sweep {

namespace {

// The grid and banks are the device's own, which need not be those of any chip that vectors are drawn for.
Chip chip_of(const Target& target) {
    const auto found = std::ranges::find(chips(), target.arch, &Chip::arch);
    Chip chip = found == chips().end() ? chips().front() : *found;
    if (target.grid_x > 0 && target.grid_y > 0) {
        chip.name = "the device";
        chip.grid_x = target.grid_x;
        chip.grid_y = target.grid_y;
    }
    chip.dram_banks = target.dram_banks > 0 ? target.dram_banks : chip.dram_banks;
    return chip;
}

// Naming a chip gives the device no core or bank that it lacks.
Chip cut_to_fit(Chip chip, const Target& target) {
    const auto cut = [](int& count, int most) { count = most > 0 ? std::min(count, most) : count; };
    cut(chip.grid_x, target.grid_x);
    cut(chip.grid_y, target.grid_y);
    cut(chip.dram_banks, target.dram_banks);
    return chip;
}

}  // namespace

std::string interpreter_of(const DeviceOptions& options) {
    const char* usual = std::getenv("SWEEP_PYTHON");
    if (!options.python.empty()) {
        return options.python;
    }
    return usual != nullptr && *usual != '\0' ? usual : std::string(kUsualInterpreter);
}

RuleBook rules_for(const DeviceOptions& options, const Target& info) {
    const std::vector<std::string> allowed = split_at_commas(options.allow);
    return {options.chip.empty() ? chip_of(info) : cut_to_fit(find_chip(options.chip), info),
            options.runtime.empty() ? info.runtime : options.runtime,
            {allowed.begin(), allowed.end()},
            info.platform.empty() || info.extensions.contains("operands") ? WorkerLevel::kOperands
            : info.extensions.contains("forms")                           ? WorkerLevel::kForms
                                                                          : WorkerLevel::kProtocol1,
            info.platform == "model" ? "" : info.arch};
}

}  // namespace sweep
