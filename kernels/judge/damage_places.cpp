#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/judge/damage_clues.h"

namespace sweep {
namespace {

struct Spread {
    std::int64_t wrong = 0;
    std::int64_t first_row = std::numeric_limits<std::int64_t>::max();
    std::int64_t last_row = 0;
    // Counted from the top of the element's batch.
    std::int64_t first_batch_row = std::numeric_limits<std::int64_t>::max();
    std::int64_t first_column = std::numeric_limits<std::int64_t>::max();
    std::int64_t last_column = 0;
    std::vector<std::int64_t> wrong_in_shard;
    std::vector<std::int64_t> shard_elements;
};

Spread measure_spread(const MarkedOutput& marked) {
    const Placement& placement = marked.placement;
    const std::int64_t width = placement.shape.width();
    const std::int64_t step = placement.is_sharded() ? placement.shard.width : width;
    Spread spread;
    spread.wrong_in_shard.resize(placement.is_sharded() ? placement.shard_count() : 0);
    spread.shard_elements = spread.wrong_in_shard;
    for (std::int64_t row = 0, rows = placement.shape.rows(); row < rows; ++row) {
        const std::uint8_t* marks = marked.marks.data() + row * width;
        std::int64_t shard = placement.is_sharded() ? placement.shard_of(row * width) : 0;
        for (std::int64_t left = 0; left < width; left += step, ++shard) {
            const std::int64_t right = std::min(width, left + step);
            const std::int64_t wrong = std::count(marks + left, marks + right, MarkedOutput::kWrong);
            if (placement.is_sharded()) {
                spread.wrong_in_shard[shard] += wrong;
                spread.shard_elements[shard] += right - left;
            }
            if (wrong == 0) {
                continue;
            }
            std::int64_t last = right - 1;
            while (marks[last] != MarkedOutput::kWrong) {
                --last;
            }
            spread.wrong += wrong;
            spread.first_row = std::min(spread.first_row, row);
            spread.last_row = row;
            spread.first_batch_row = std::min(spread.first_batch_row, row % placement.shape.height());
            spread.first_column =
                std::min(spread.first_column, std::find(marks + left, marks + right, MarkedOutput::kWrong) - marks);
            spread.last_column = std::max(spread.last_column, last);
        }
    }
    return spread;
}

std::string counted(std::int64_t count, std::string_view noun) {
    return count == 1 ? std::string(noun) : fmt::format("{} {}s", count, noun);
}

std::string core_name(Core core) {
    return fmt::format("({},{})", core.x, core.y);
}

std::string cores_of(const Placement& placement, const std::vector<std::int64_t>& shards) {
    constexpr std::size_t kMostNamed = 4;
    const std::vector<Core> cores = placement.shard_cores();
    std::vector<std::string> names;
    for (const std::int64_t shard : shards) {
        if (shard < std::ssize(cores) && names.size() < kMostNamed) {
            names.push_back(core_name(cores[shard]));
        }
    }
    if (names.empty()) {
        return "which the grid has no core for";
    }
    return fmt::format("on core{} {}{}", shards.size() == 1 ? "" : "s", fmt::join(names, " "),
                       shards.size() > names.size() ? " ..." : "");
}

// Names the edge if every one of the shards is a partial one.
std::string partial_edge(const Placement& placement, const std::vector<std::int64_t>& shards) {
    const Extent remainder = placement.remainder();
    const auto at_bottom = [&](std::int64_t shard) {
        return remainder.height != 0 && shard / placement.shards_across == placement.shards_down - 1;
    };
    const auto at_right = [&](std::int64_t shard) {
        return remainder.width != 0 && shard % placement.shards_across == placement.shards_across - 1;
    };
    const bool bottom = std::ranges::all_of(shards, at_bottom);
    const bool right = std::ranges::all_of(shards, at_right);
    if (bottom != right) {
        return bottom ? ", partial, at the bottom edge" : ", partial, at the right edge";
    }
    const bool either = std::ranges::all_of(shards, [&](auto shard) { return at_bottom(shard) || at_right(shard); });
    return either ? ", partial, at the bottom and right edges" : "";
}

struct Region {
    std::int64_t elements;
    Clue clue;
};

// Those that hold every wrong element. Of two of about one size, the earlier says more.
std::vector<Region> regions_of(const Placement& placement, const Spread& spread,
                               const std::vector<std::int64_t>& shards) {
    const Shape& shape = placement.shape;
    std::vector<Region> regions;
    std::int64_t in_shards = 0;
    for (const std::int64_t shard : shards) {
        in_shards += spread.shard_elements[shard];
    }
    const std::string edge = shards.empty() ? "" : partial_edge(placement, shards);
    const std::string shard_words =
        fmt::format("{} of {} shards{}, {}", shards.size(), placement.shard_count(), edge, cores_of(placement, shards));
    const std::int64_t rows = shape.rows() - spread.first_row;
    const std::int64_t columns = shape.width() - spread.first_column;
    const std::int64_t batch_rows = shape.height() - spread.first_batch_row;
    if (placement.is_tiled() && columns <= shape.width() % kTileSide) {
        regions.push_back({columns * shape.rows(),
                           {"padding", fmt::format("the last {}, next to the padding", counted(columns, "column"))}});
    }
    if (placement.is_tiled() && batch_rows <= shape.height() % kTileSide) {
        regions.push_back(
            {batch_rows * shape.batches() * shape.width(),
             {"padding", fmt::format("the last {} of a batch, next to the padding", counted(batch_rows, "row"))}});
    }
    if (!shards.empty() && edge.empty()) {
        // An answer of 0 is right for many inputs, so a lost shard is seldom wrong throughout.
        const bool whole = spread.wrong * 4 >= in_shards;
        regions.push_back(
            {in_shards, {whole ? "whole-shards" : "some-cores", (whole ? "" : "parts of ") + shard_words}});
    }
    const std::string within = edge.empty() || placement.shard_count() == 1 ? "" : fmt::format(" ({})", shard_words);
    if ((shape.rows() - 1 - spread.last_row) * 4 < rows) {
        regions.push_back({rows * shape.width(), {"last-rows", "the last " + counted(rows, "row") + within}});
    }
    if ((shape.width() - 1 - spread.last_column) * 4 < columns) {
        regions.push_back(
            {columns * shape.rows(), {"last-columns", "the last " + counted(columns, "column") + within}});
    }
    if (!edge.empty()) {
        regions.push_back({in_shards, {"whole-shards", shard_words}});
    }
    return regions;
}

// The element at a row and column of a shard; empty in padding.
std::optional<std::int64_t> index_in_shard(const Placement& placement, std::int64_t shard, Extent at) {
    const std::int64_t row = shard / placement.shards_across * placement.shard.height + at.height;
    const std::int64_t column = shard % placement.shards_across * placement.shard.width + at.width;
    const std::int64_t pitch = placement.batch_pitch();
    if (row >= placement.physical.height || row % pitch >= placement.shape.height() ||
        column >= placement.shape.width()) {
        return std::nullopt;
    }
    return (row / pitch * placement.shape.height() + row % pitch) * placement.shape.width() + column;
}

// The shard whose answer `shard` holds, told from a sample of its wrong elements.
std::optional<std::int64_t> source_of(const MarkedOutput& marked, std::int64_t shard) {
    constexpr std::int64_t kSpots = 256;
    constexpr std::size_t kEnough = 24;
    constexpr std::int64_t kPrime = 7919;
    const Placement& placement = marked.placement;
    const std::int64_t size = placement.shard.height * placement.shard.width;
    std::vector<std::pair<Extent, double>> sample;
    for (std::int64_t spot = 0; spot < std::min(kSpots, size) && sample.size() < kEnough; ++spot) {
        const std::int64_t offset = spot * kPrime % size;
        const Extent at{offset / placement.shard.width, offset % placement.shard.width};
        const auto index = index_in_shard(placement, shard, at);
        if (index && marked.marks[*index] == MarkedOutput::kWrong) {
            sample.emplace_back(at, marked.got[*index]);
        }
    }
    for (std::int64_t source = 0; sample.size() >= kEnough / 2 && source < placement.shard_count(); ++source) {
        std::size_t misses = 0;
        const bool matches = std::ranges::all_of(sample, [&](const auto& spot) {
            const auto index = index_in_shard(placement, source, spot.first);
            const double want = index ? marked.want[*index] : kNone;
            misses += std::abs(spot.second - want) <= 0.05 * std::abs(want) + 0.05 ? 0 : 1;
            return misses * 6 <= sample.size();
        });
        if (matches && source != shard) {
            return source;
        }
    }
    return std::nullopt;
}

}  // namespace

PlaceClues look_at_places(const MarkedOutput& marked) {
    const Spread spread = measure_spread(marked);
    PlaceClues clues;
    for (std::int64_t shard = 0; shard < std::ssize(spread.wrong_in_shard); ++shard) {
        if (spread.wrong_in_shard[shard] != 0) {
            clues.wrong_shards.push_back(shard);
        }
    }
    constexpr double kLogChance = -12;
    constexpr double kClearlySmaller = 0.8;
    const auto elements = static_cast<double>(marked.got.elements);
    double least_share = 0.95 / kClearlySmaller;
    for (Region& region : regions_of(marked.placement, spread, clues.wrong_shards)) {
        const double share = static_cast<double>(region.elements) / elements;
        if (share < least_share * kClearlySmaller && static_cast<double>(spread.wrong) * std::log(share) < kLogChance) {
            least_share = share;
            clues.region = std::move(region.clue);
        }
    }
    return clues;
}

std::optional<std::string> trace_shards(const MarkedOutput& marked, const std::vector<std::int64_t>& wrong_shards) {
    constexpr std::size_t kMostTried = 6;
    constexpr std::size_t kMostNamed = 3;
    const std::vector<Core> cores = marked.placement.shard_cores();
    const std::size_t tried = std::min(kMostTried, wrong_shards.size());
    std::vector<std::string> moves;
    for (const std::int64_t shard : std::span(wrong_shards).first(tried)) {
        const auto source = shard < std::ssize(cores) ? source_of(marked, shard) : std::nullopt;
        if (source) {
            moves.push_back(fmt::format("core {} got shard {} for {}", core_name(cores[shard]), *source, shard));
        }
    }
    if (moves.size() * 2 <= tried) {
        return std::nullopt;
    }
    moves.resize(std::min(moves.size(), kMostNamed));
    return fmt::format("{}{}", fmt::join(moves, ", "), wrong_shards.size() > moves.size() ? ", ..." : "");
}

}  // namespace sweep
