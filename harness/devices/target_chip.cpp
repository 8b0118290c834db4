#include "harness/devices/target_chip.h"

#include <fmt/core.h>

#include <tuple>

#include "shard_spec/error.h"

namespace sweep {

const Chip& chip_for(const DeviceOptions& options, const Target& target) {
    const auto fits = [&](const Chip& chip) { return chip.grid_x <= target.grid_x && chip.grid_y <= target.grid_y; };
    // A T3000 is four n300s.
    const std::string board = target.board == "t3k" || target.board.starts_with("n300") ? "n300" : target.board;
    const auto merit = [&](const Chip& chip) {
        const bool has_banks = target.dram_banks == 0 || chip.dram_banks <= target.dram_banks;
        return fits(chip) ? std::optional(std::tuple(has_banks, chip.core_count(), chip.name == board)) : std::nullopt;
    };
    const Chip* chosen = options.chip.empty() ? nullptr : &find_chip(options.chip);
    if (chosen == nullptr) {
        for (const Chip& chip : chips()) {
            if ((target.arch.empty() || target.arch == chip.arch) &&
                (chosen == nullptr || merit(chip) > merit(*chosen))) {
                chosen = &chip;
            }
        }
    } else if (chosen->name == "n300" && !fits(*chosen) && fits(find_chip("n300-8x7"))) {
        // The same board, where dispatch takes a row of its workers.
        chosen = &find_chip("n300-8x7");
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
