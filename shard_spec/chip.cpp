#include "shard_spec/chip.h"

#include <array>
#include <vector>

#include "shard_spec/names.h"

namespace sweep {

std::span<const Chip> chips() {
    // An n300 dispatches from Ethernet cores, and loses a row where it cannot. Harvesting leaves a Blackhole 13, 12 or
    // 11 columns, and the plain name has the grid that every one of them has.
    static constexpr auto kChips = std::to_array<Chip>({
        {"n150", "wormhole", 8, 8, 1'499'136, 12},
        {"n300", "wormhole", 8, 8, 1'499'136, 12},
        {"n300-8x7", "wormhole", 8, 7, 1'499'136, 12},
        {"blackhole", "blackhole", 11, 10, 1'572'864, 8},
        {"blackhole-12x10", "blackhole", 12, 10, 1'572'864, 8},
        {"blackhole-13x10", "blackhole", 13, 10, 1'572'864, 8},
        {"p100", "blackhole", 11, 10, 1'572'864, 7},
    });
    return kChips;
}

const Chip& find_chip(std::string_view name) {
    constexpr std::string_view kFamily = "wormhole";
    if (name.size() > kFamily.size() && equal_ignoring_case(name.substr(0, kFamily.size()), kFamily)) {
        name.remove_prefix(kFamily.size() + 1);
    }
    if (equal_ignoring_case(name, "p150") || equal_ignoring_case(name, "p300")) {
        name = "blackhole";
    }
    std::vector<std::string_view> names;
    for (const Chip& chip : chips()) {
        names.push_back(chip.name);
    }
    return chips()[index_of_name("chip", name, names)];
}

}  // namespace sweep
