// What TT-NN, its driver and the simulator print when they give up.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sweep {

struct SimulatorStop {
    // "ERROR: UndefinedBehavior: ..."
    std::string words;
    // The simulator itself broke, or was set up wrongly. Any other category may be a limit or a real fault.
    bool own_fault;
};

std::optional<SimulatorStop> find_simulator_stop(std::string_view log);

// TT_METAL_OPERATION_TIMEOUT_SECONDS ran out.
bool reports_device_timeout(std::string_view text);

// C++ code could not get memory. Python's own MemoryError is not that.
bool reports_bad_alloc(std::string_view text);

// The driver waits for a card that another process has open.
bool reports_card_in_use(std::string_view log);

}  // namespace sweep
