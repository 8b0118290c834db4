#include "harness/device_options.h"

#include "harness/comma_list.h"

namespace sweep {

RuleBook rules_for(const DeviceOptions& options, const Target& info) {
    const std::vector<std::string> allowed = split_at_commas(options.allow);
    return {&find_chip(options.chip),
            options.runtime.empty() ? info.runtime : options.runtime,
            {allowed.begin(), allowed.end()}};
}

}  // namespace sweep
