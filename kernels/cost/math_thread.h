// What a compiled kernel costs for each tile, told by following its math thread's RISC-V code. No device runs.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace sweep {

// The Tensix instructions that the thread issues for one more tile, with replays and macro-ops expanded. `elf` is the
// content of a Wormhole or Blackhole `trisc1.elf`. Empty if the code cannot be followed, or if its count does not grow
// evenly with the tiles.
std::optional<std::int64_t> instructions_per_tile(std::string_view elf);

}  // namespace sweep
