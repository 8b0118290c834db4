#include "harness/devices/target_chip.h"

#include <fmt/core.h>

#include "shard_spec/error.h"

namespace sweep {

const Chip& chip_for(const DeviceOptions& options, const Target& target) {
    const auto fits = [&](const Chip& chip) { return chip.grid_x <= target.grid_x && chip.grid_y <= target.grid_y; };
    const Chip* chosen = options.chip.empty() ? nullptr : &find_chip(options.chip);
    if (chosen == nullptr) {
        for (const Chip& chip : chips()) {
            if ((target.arch.empty() || target.arch == chip.arch) &&
                (chosen == nullptr || (fits(chip) && (!fits(*chosen) || chip.core_count() > chosen->core_count())))) {
                chosen = &chip;
            }
        }
    }
    if (chosen == nullptr) {
        throw InputError(fmt::format("device {} is a {}, which sweep does not know; name a chip like it with --chip",
                                     options.device_id, target.arch));
    }
    if (!fits(*chosen)) {
        throw InputError(fmt::format("device {} has a grid of {}x{} (x by y), smaller than the {}x{} of the chip {}",
                                     options.device_id, target.grid_x, target.grid_y, chosen->grid_x, chosen->grid_y,
                                     chosen->name));
    }
    return *chosen;
}

}  // namespace sweep
