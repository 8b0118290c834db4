#include "shard_spec/memory.h"

#include <fmt/format.h>

#include <algorithm>

namespace sweep {

int Grid::core_count() const {
    int count = 0;
    for (const CoreRange& range : ranges) {
        count += range.rows() * range.columns();
    }
    return count;
}

CoreRange Grid::bounds() const {
    CoreRange box = ranges.front();
    for (const CoreRange& range : ranges) {
        box.start = {std::min(box.start.x, range.start.x), std::min(box.start.y, range.start.y)};
        box.end = {std::max(box.end.x, range.end.x), std::max(box.end.y, range.end.y)};
    }
    return box;
}

bool Grid::has_all(const std::vector<Core>& wanted) const {
    return std::ranges::all_of(wanted, [&](Core core) {
        return std::ranges::any_of(ranges, [&](const CoreRange& range) {
            return core.x >= range.start.x && core.x <= range.end.x && core.y >= range.start.y && core.y <= range.end.y;
        });
    });
}

std::vector<Core> Grid::cores(Orientation orientation) const {
    std::vector<Core> result;
    result.reserve(core_count());
    for (const CoreRange& range : ranges) {
        for (int i = 0; i < range.rows() * range.columns(); ++i) {
            const Core step = orientation == Orientation::kRowMajor ? Core{i % range.columns(), i / range.columns()}
                                                                    : Core{i / range.rows(), i % range.rows()};
            result.push_back({range.start.x + step.x, range.start.y + step.y});
        }
    }
    return result;
}

Sharding Sharding::nd(Orientation orientation, Grid grid, std::vector<std::int64_t> shard) {
    const Extent last{shard.size() < 2 ? 1 : shard[shard.size() - 2], shard.back()};
    return {Strategy::kNd, orientation, false, false, std::move(grid), last, std::move(shard)};
}

std::string to_string(const Grid& grid) {
    if (grid.is_plain()) {
        return fmt::format("{}x{}", grid.ranges[0].rows(), grid.ranges[0].columns());
    }
    std::string text;
    for (const auto& [start, end] : grid.ranges) {
        text += fmt::format("{}({},{})-({},{})", text.empty() ? "" : "+", start.x, start.y, end.x, end.y);
    }
    return text;
}

std::string to_string(const Memory& memory) {
    if (!memory.sharding) {
        return std::string(name_of(memory.buffer));
    }
    const Sharding& sharding = *memory.sharding;
    return fmt::format("{} {} on {}{}", name_of(sharding.strategy), name_of(sharding.orientation),
                       to_string(sharding.grid), memory.buffer == Buffer::kDram ? " in DRAM" : "");
}

}  // namespace sweep
