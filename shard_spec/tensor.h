// Shapes, dtypes and layouts.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "shard_spec/dtype.h"
#include "shard_spec/names.h"

namespace sweep {

constexpr std::int64_t divide_up(std::int64_t value, std::int64_t unit) {
    return (value + unit - 1) / unit;
}

constexpr std::int64_t round_up(std::int64_t value, std::int64_t unit) {
    return divide_up(value, unit) * unit;
}

enum class Layout : std::uint8_t { kTile, kRowMajor };
template <>
inline constexpr auto kNames<Layout> = std::to_array<std::string_view>({"TILE", "ROW_MAJOR"});

struct Shape {
    static constexpr std::size_t kMaxRank = 8;
    // Counted with the last two dimensions padded to tiles. It keeps one vector within a few GB of host memory.
    static constexpr std::int64_t kMaxElements = std::int64_t{1} << 28;

    std::vector<std::int64_t> dims;

    std::int64_t rank() const { return static_cast<std::int64_t>(dims.size()); }
    std::int64_t width() const { return dims.empty() ? 1 : dims.back(); }
    std::int64_t height() const { return dims.size() < 2 ? 1 : dims[dims.size() - 2]; }
    std::int64_t batches() const;
    std::int64_t rows() const { return batches() * height(); }
    std::int64_t elements() const { return rows() * width(); }
    // The coordinates of the element at a row-major index.
    std::vector<std::int64_t> coordinates(std::int64_t index) const;

    bool operator==(const Shape&) const = default;
};

// Throws InputError for a negative dimension, or a shape past the limits above.
void check_limits(const Shape& shape);

// "[2,1,128,128]"
std::string to_string(const Shape& shape);

}  // namespace sweep
