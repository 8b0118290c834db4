// Chips, as data.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace sweep {

struct Chip {
    std::string_view name;
    // "wormhole" or "blackhole".
    std::string_view arch;
    int grid_x;
    int grid_y;
    std::int64_t l1_bytes;
    int dram_banks;

    int core_count() const { return grid_x * grid_y; }
};

// The first is the default.
std::span<const Chip> chips();

// Throws InputError for an unknown name. "wormhole_n150" is taken for "n150".
const Chip& find_chip(std::string_view name);

}  // namespace sweep
