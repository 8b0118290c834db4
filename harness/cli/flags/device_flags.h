// The flags that choose a device.
#pragma once

#include "harness/cli/command.h"
#include "harness/devices/device_options.h"
#include "results/conditions/known_issues.h"
#include "results/store/runs.h"

namespace sweep {

struct DeviceFlags {
    DeviceOptions options{};
    std::vector<std::int64_t> device_ids{};
    std::vector<std::string> faults{};
    std::vector<std::string> allowed_rules{};
    std::string verdict{};

    void declare(Flags& flags);
    void declare_without_python(Flags& flags);
    // The device will be sent nothing that they skip, and a card nothing that they expect to hang it.
    void heed(const KnownIssues& known);
    // Checked, with defaults filled in. Throws InputError.
    DeviceOptions resolve() const;
    // The same, where what was not given comes from a stored run: its device, chip, interpreter, fault and criteria.
    DeviceOptions resolve_like(const Run& run) const;
};

}  // namespace sweep
