#include "shard_spec/generator.h"

#include <numeric>

#include "shard_spec/near_miss.h"
#include "shard_spec/rules.h"
#include "shard_spec/shardings.h"

namespace sweep {
namespace {

constexpr int kMaxAttempts = 400;
// Rows of 8 elements are the narrowest that an op takes in every dtype.
constexpr auto kNarrowWidths = std::to_array<std::int64_t>({8, 16, 24, 32});
constexpr auto kRowMajorWidths = std::to_array<std::int64_t>({16, 32, 32, 48, 64, 64, 96, 128, 256, 512});

bool uses_helper(SpecKind kind) {
    return kind == SpecKind::kEven || kind == SpecKind::kPadded || kind == SpecKind::kHwAsShard ||
           kind == SpecKind::kNarrow;
}

// One attempt: a grid and a shard are drawn first, and then a shape that they hold.
class Attempt {
public:
    Attempt(const Recipe& recipe, const Chip& chip, Random& random)
        : recipe_(recipe),
          chip_(chip),
          random_(random),
          unit_(recipe.layout == Layout::kTile ? kTileSide : 1),
          shard_(draw_shard()),
          sharding_{recipe.strategy, recipe.orientation, false, false, draw_grid()} {
        if (uses_helper(recipe.kind)) {
            sharding_.tile_layout = recipe.tile_layout;
        } else {
            sharding_.shard_shape = shard_;
        }
    }

    TensorSpec draw() {
        TensorSpec spec{draw_shape(), recipe_.layout, Memory::sharded(sharding_)};
        const Memory interleaved{recipe_.buffer};
        if (recipe_.kind == SpecKind::kResharded || recipe_.kind == SpecKind::kTwinGrids) {
            spec.output_memory = Memory::sharded(draw_other_sharding());
        } else if (recipe_.kind == SpecKind::kToInterleaved) {
            spec.output_memory = interleaved;
        } else if (recipe_.kind == SpecKind::kFromInterleaved) {
            spec.output_memory = std::exchange(spec.memory, interleaved);
        } else if (recipe_.kind == SpecKind::kInterleaved) {
            spec.memory = interleaved;
            if (recipe_.form % 5 == 4) {
                spec.output_memory = Memory{recipe_.buffer == Buffer::kL1 ? Buffer::kDram : Buffer::kL1};
            }
        }
        return spec;
    }

    bool suits(const TensorSpec& spec) const {
        // The widest dtype, so that every other fits too.
        const Placement input(spec.shape, DType::kFloat32, spec.layout, spec.memory);
        if (input.is_sharded()) {
            const bool is_full = !input.is_uneven() &&
                                 spec.shape.rows() * spec.shape.width() == input.physical.height * input.physical.width;
            if (input.shard != shard_ || shard_.height * shard_.width > sizes().tiles_per_core.most * kTileElements ||
                (recipe_.kind == SpecKind::kPadded && is_full) ||
                (recipe_.kind == SpecKind::kUneven && !input.is_uneven()) ||
                divide_up(shard_.height, kTileSide) < sizes().least_tiles_down) {
                return false;
            }
        }
        return meets_tensor_rules(input, chip_) &&
               (!spec.output_memory ||
                (spec.output_memory != spec.memory &&
                 meets_tensor_rules({spec.shape, DType::kFloat32, spec.layout, *spec.output_memory}, chip_)));
    }

private:
    const SpecSizes& sizes() const { return recipe_.sizes; }

    Extent draw_shard() {
        const std::int64_t tiles = random_.mostly_small(sizes().tiles_per_core);
        if (recipe_.layout == Layout::kTile || recipe_.kind == SpecKind::kHwAsShard) {
            const std::int64_t down = random_.divisor_of(tiles);
            return {down * kTileSide, tiles / down * kTileSide};
        }
        const std::int64_t width =
            recipe_.kind == SpecKind::kNarrow ? random_.pick(kNarrowWidths) : random_.pick(kRowMajorWidths);
        const std::int64_t step = kTileElements / std::gcd(kTileElements, width);
        return {std::max(step, tiles * kTileElements / width / step * step), width};
    }

    int draw_side(int room) {
        const Bounds wanted = sizes().grid_side;
        return static_cast<int>(random_.mostly_small(
            {std::min<std::int64_t>(wanted.least, room), std::min<std::int64_t>(wanted.most, room)}));
    }

    // Anywhere on the chip from row `first_row` down.
    CoreRange place(int rows, int columns, int first_row = 0) {
        const Core start{static_cast<int>(random_.between(0, std::max(0, chip_.grid_x - columns))),
                         static_cast<int>(random_.between(first_row, std::max(first_row, chip_.grid_y - rows)))};
        return {start, {start.x + columns - 1, start.y + rows - 1}};
    }

    Grid draw_grid() {
        const bool leaves_a_row = recipe_.kind == SpecKind::kOffsetGrid || recipe_.kind == SpecKind::kTwoRanges;
        const int rows = draw_side(chip_.grid_y - (leaves_a_row ? 1 : 0));
        const int columns = random_.one_in(5) ? std::min(rows, chip_.grid_x) : draw_side(chip_.grid_x);
        if (recipe_.kind == SpecKind::kOffsetGrid) {
            const CoreRange range = place(rows, columns);
            return {{range.start == Core{} ? place(rows, columns, 1) : range}};
        }
        Grid grid = Grid::rectangle(rows, columns);
        if (recipe_.kind == SpecKind::kTwoRanges) {
            // Half are whole rows and a part of the next, as TT-NN lays out a given number of cores.
            const int rest = draw_side(chip_.grid_x);
            const int rest_rows = draw_side(chip_.grid_y - rows);
            grid.ranges.push_back(rest < columns && random_.one_in(2) ? CoreRange{{0, rows}, {rest - 1, rows}}
                                                                      : place(rest_rows, rest, rows));
        }
        return grid;
    }

    // The length of a side that `count` shards of `side` cover. The helper rounds it up to `helper_unit`.
    std::int64_t draw_length(std::int64_t side, std::int64_t count, std::int64_t helper_unit) {
        if (recipe_.kind == SpecKind::kPadded) {
            const std::int64_t slack = random_.one_in(3) ? 0 : random_.below(count * helper_unit);
            return side * count - (random_.one_in(2) ? slack / helper_unit * helper_unit : slack);
        }
        if (uses_helper(recipe_.kind) || count == 1) {
            return side * count;
        }
        const std::int64_t used = random_.one_in(4) ? random_.between(1, count) : count;
        const bool partial = used > 1 && (recipe_.kind == SpecKind::kUneven ? !random_.one_in(4) : random_.one_in(4));
        return side * used - (partial ? random_.below(side / unit_) * unit_ : 0);
    }

    // What to take off a side that ends on a tile. Half a tile leaves a block float's blocks whole.
    std::int64_t draw_cut(std::int64_t side) {
        const std::int64_t cut = random_.pick(std::array{std::int64_t{0}, kBlockElements, random_.between(1, 31),
                                                         random_.between(1, 31), random_.between(1, 31)});
        return std::min(cut, side - 1);
    }

    Shape draw_shape() {
        const Extent room = shard_capacity(sharding_);
        if (recipe_.kind == SpecKind::kHwAsShard) {
            return draw_hw_shape(room);
        }
        const bool rounds_to_tiles =
            sharding_.tile_layout && recipe_.strategy == Strategy::kBlock && shard_.height >= kTileSide;
        const std::int64_t rows = draw_length(shard_.height, room.height, rounds_to_tiles ? kTileSide : 1);
        Extent last{rows, draw_length(shard_.width, room.width, 1)};
        if (recipe_.rank > 2 && rows % unit_ == 0) {
            // A policy rule wants the width to be a multiple of the height.
            const bool divides = recipe_.layout == Layout::kRowMajor && recipe_.orientation == Orientation::kColMajor;
            last.height = unit_ * random_.divisor_of(divides ? std::gcd(rows, last.width) : rows / unit_);
        }
        const std::int64_t batches = rows / last.height;
        if (recipe_.kind == SpecKind::kRagged || (recipe_.kind == SpecKind::kInterleaved && recipe_.form % 7 != 0)) {
            last.height -= draw_cut(last.height);
            last.width -= draw_cut(last.width);
        }
        return with_batches(batches, last);
    }

    Shape draw_hw_shape(Extent room) {
        sharding_.hw_as_shard_shape = true;
        const std::int64_t batches = recipe_.rank > 2 ? random_.between(1, room.height) : 1;
        if (recipe_.orientation == Orientation::kRowMajor) {
            return with_batches(batches, shard_);
        }
        // The helper swaps the two, so a WIDTH shard spans the height only if there are height / width batches.
        const bool stacks = recipe_.strategy == Strategy::kWidth && recipe_.rank > 2;
        return with_batches(stacks ? divide_up(shard_.height, shard_.width) : batches, {shard_.width, shard_.height});
    }

    Shape with_batches(std::int64_t batches, Extent last) {
        Shape shape;
        shape.dims.reserve(recipe_.rank + 2);
        for (std::int64_t left = recipe_.rank - 2; left > 0; --left) {
            shape.dims.push_back(left == 1 ? batches : random_.divisor_of(batches));
            batches /= shape.dims.back();
        }
        shape.dims.insert(shape.dims.end(), {last.height, last.width});
        shape.dims.erase(shape.dims.begin(), shape.dims.end() - recipe_.rank);
        return shape;
    }

    Sharding draw_other_sharding() {
        Sharding other = sharding_;
        const CoreRange box = other.grid.bounds();
        // Five forms, since the strategies and orientations go round in six.
        const std::int64_t form = recipe_.kind == SpecKind::kTwinGrids ? 2 + recipe_.form % 5 % 2 : recipe_.form % 5;
        if (form < 2) {
            other.orientation =
                other.orientation == Orientation::kRowMajor ? Orientation::kColMajor : Orientation::kRowMajor;
        } else if (form == 2) {
            other.grid = {{place(box.rows(), box.columns())}};
        } else if (form == 3) {
            other.grid = Grid::rectangle(box.columns(), box.rows());
        } else {
            other.shard_shape = recipe_.strategy == Strategy::kWidth ? Extent{shard_.height, 2 * shard_.width}
                                                                     : Extent{2 * shard_.height, shard_.width};
        }
        return other;
    }

    const Recipe& recipe_;
    const Chip& chip_;
    Random& random_;
    // What a physical side is a multiple of.
    std::int64_t unit_;
    Extent shard_;
    Sharding sharding_;
};

TensorSpec draw_suitable(const Recipe& recipe, const Chip& chip, Random& random) {
    for (int attempts = 1;; ++attempts) {
        Attempt attempt(recipe, chip, random);
        TensorSpec spec = attempt.draw();
        check_limits(spec.shape);
        if (attempts == kMaxAttempts || attempt.suits(spec)) {
            return spec;
        }
    }
}

}  // namespace

std::vector<TensorSpec> draw_specs(const Recipe& recipe, const Chip& chip, Random& random) {
    std::vector<TensorSpec> specs;
    specs.push_back(recipe.kind == SpecKind::kNearMiss ? draw_near_miss(recipe, chip, random)
                                                       : draw_suitable(recipe, chip, random));
    if (recipe.kind == SpecKind::kTwinGrids) {
        const std::optional<Memory> other = std::exchange(specs[0].output_memory, std::nullopt);
        specs.push_back({specs[0].shape, specs[0].layout, other.value()});
    }
    return specs;
}

}  // namespace sweep
