#include "harness/cli/text/core_picture.h"

#include <fmt/core.h>

#include <algorithm>
#include "results/store/damage_json.h"

namespace sweep {

std::string draw_cores(const Placement& placement, const Chip& chip, const std::vector<Core>& marked) {
    if (!placement.is_sharded()) {
        return {};
    }
    const std::vector<Core> cores = placement.sharding().grid.cores(placement.sharding().orientation);
    const auto label = [&](Core core) -> std::string {
        const std::int64_t shard = std::ranges::find(cores, core) - cores.begin();
        if (shard == std::ssize(cores)) {
            return ".";
        }
        return shard < placement.shard_count() ? std::to_string(shard) : "-";
    };
    std::string text = "     x";
    for (int x = 0; x < chip.grid_x; ++x) {
        text += fmt::format("{:>4}", x);
    }
    for (int y = 0; y < chip.grid_y; ++y) {
        text += fmt::format("\n  y{:>2}|", y);
        for (int x = 0; x < chip.grid_x; ++x) {
            const bool is_marked = std::ranges::find(marked, Core{x, y}) != marked.end();
            text += fmt::format("{:>4}", (is_marked ? "*" : "") + label({x, y}));
        }
    }
    return text + '\n';
}

std::string draw_damage(const Subject& subject) {
    const std::optional<Damage> damage = subject.result ? parse_damage(subject.result->damage) : std::nullopt;
    return draw_cores(subject.vector.output_placement(), chip_of(subject.run),
                      damage ? damage->cores : std::vector<Core>{});
}

}  // namespace sweep
