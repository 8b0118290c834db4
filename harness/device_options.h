// Which device to open, and how to treat it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "kernels/criteria.h"
#include "sweeps/legality.h"

namespace sweep {

// An empty string is a flag that was not given.
struct DeviceOptions {
    // "model" or "ttnn".
    std::string device{};
    std::string chip{};
    std::string python{};
    // These two are lists with commas: planted faults, and rules that are switched off.
    std::string fault{};
    std::string allow{};
    // Stands in for the version that the device reports.
    std::string runtime{};
    std::string reset_command{};
    std::int64_t device_id = 0;
    std::optional<double> timeout_seconds{};
    bool perf = false;
    Criteria criteria{};
};

// What the device says of itself once it is open.
struct DeviceInfo {
    // "model", "simulator" or "card".
    std::string platform{};
    std::string runtime{};
};

RuleBook rules_for(const DeviceOptions& options, const DeviceInfo& info);

}  // namespace sweep
