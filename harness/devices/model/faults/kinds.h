// The planted faults, by name. Each is modelled on a fault that TT-NN has had.
#pragma once

#include "harness/devices/model/fault.h"

namespace sweep {

struct FaultKind {
    std::string_view name;
    std::unique_ptr<Fault> (*make)();
};

template <typename SomeFault>
FaultKind kind(std::string_view name) {
    return {name, []() -> std::unique_ptr<Fault> { return std::make_unique<SomeFault>(); }};
}

// Right values in wrong places; wrong values; and a runtime or a board that misbehaves.
std::vector<FaultKind> placement_faults();
std::vector<FaultKind> value_faults();
std::vector<FaultKind> runtime_faults();

}  // namespace sweep
