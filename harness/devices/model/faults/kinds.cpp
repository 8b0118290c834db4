#include "harness/devices/model/faults/kinds.h"

#include <algorithm>

#include "shard_spec/comma_list.h"

namespace sweep {
namespace {

std::vector<FaultKind> all_kinds() {
    std::vector<FaultKind> kinds;
    for (const auto family : {placement_faults, value_faults, runtime_faults}) {
        std::ranges::copy(family(), std::back_inserter(kinds));
    }
    return kinds;
}

}  // namespace

std::vector<std::string_view> fault_names() {
    std::vector<std::string_view> names;
    std::ranges::transform(all_kinds(), std::back_inserter(names), &FaultKind::name);
    return names;
}

Faults plant_faults(const std::string& names) {
    Faults faults;
    for (const std::string& name : split_at_commas(names)) {
        faults.push_back(all_kinds()[index_of_name("fault", name, fault_names())].make());
    }
    return faults;
}

}  // namespace sweep
