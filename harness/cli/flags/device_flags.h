// The flags that choose a device.
#pragma once

#include "harness/cli/command.h"
#include "harness/devices/device_options.h"

namespace sweep {

struct DeviceFlags {
    DeviceOptions options{};
    std::vector<std::int64_t> device_ids{};
    std::vector<std::string> faults{};
    std::vector<std::string> allowed_rules{};
    std::string verdict{};

    void declare(Flags& flags);
    void declare_without_python(Flags& flags);
    // Checked, with defaults filled in. Throws InputError.
    DeviceOptions resolve() const;
    // The same, where what was not given comes from a stored run: its device, chip, interpreter, fault and criteria.
    DeviceOptions resolve_like(const Run& run) const;
};

}  // namespace sweep
