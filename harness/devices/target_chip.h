// Which chip to draw vectors for, given the device that opened.
#pragma once

#include "harness/devices/device_options.h"

namespace sweep {

// The chip that --chip names, or else the largest of the target's architecture that fits its grid and DRAM banks; of
// two such, the board's own. Throws InputError if the target's grid is too small for it.
const Chip& chip_for(const DeviceOptions& options, const Target& target);

}  // namespace sweep
