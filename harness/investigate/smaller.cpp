#include "harness/investigate/smaller.h"

#include <algorithm>

#include "sweeps/suites/forms.h"

namespace sweep {
namespace {

using Vectors = std::vector<Vector>;

// Rising multiples of `unit` below `value`: the two least, half, and one step less.
std::vector<std::int64_t> steps_below(std::int64_t value, std::int64_t unit) {
    std::vector<std::int64_t> steps{unit, 2 * unit, round_up(value / 2, unit), round_up(value, unit) - unit};
    std::erase_if(steps, [&](std::int64_t step) { return step < 1 || step >= value; });
    std::ranges::sort(steps);
    steps.erase(std::unique(steps.begin(), steps.end()), steps.end());
    return steps;
}

bool is_flat(const Memory& memory) {
    return memory.sharding && memory.sharding->strategy != Strategy::kNd;
}

// ND shards are dealt round the cores, so their tensor shrinks as an interleaved one does.
bool has_flat_shards(const Vector& vector) {
    return is_flat(vector.memory);
}

// One axis of a sharded tensor. Shape and shard must shrink together, or nearly every step would be illegal.
struct Axis {
    std::int64_t shards;
    std::int64_t side;
    // What the last shard lacks, and what the last tile does.
    std::int64_t lacking;
    std::int64_t padding;

    std::int64_t length(std::int64_t unit) const { return shards * side - std::min(lacking, side - unit) - padding; }
};

struct Cut {
    Axis down;
    Axis across;
    std::int64_t batches;
};

Cut cut_of(const Placement& at) {
    return {{at.shards_down, at.shard.height, at.shards_down * at.shard.height - at.physical.height,
             at.batch_pitch() - at.shape.height()},
            {at.shards_across, at.shard.width, at.shards_across * at.shard.width - at.physical.width,
             at.physical.width - at.shape.width()},
            at.shape.batches()};
}

// The smallest rectangle with room for the shards, from the same first core.
Grid tight_grid(const Sharding& sharding, const Cut& cut, const Chip& chip) {
    const Core start = sharding.grid.bounds().start;
    const std::int64_t shards = cut.down.shards * cut.across.shards;
    Extent size{cut.down.shards, cut.across.shards};
    if (sharding.strategy != Strategy::kBlock) {
        size.height = divide_up(shards, std::max(1, chip.grid_x - start.x));
        size.width = divide_up(shards, size.height);
    } else if (sharding.orientation == Orientation::kColMajor) {
        std::swap(size.height, size.width);
    }
    return {{{start, {start.x + static_cast<int>(size.width) - 1, start.y + static_cast<int>(size.height) - 1}}}};
}

// An output's config follows the input's in whatever the two had in common.
Vector with_sharding(const Vector& before, const Shape& shape, const Grid& grid, const Extent& shard) {
    Vector vector = before;
    vector.shape = shape;
    const auto reshard = [&](Sharding& sharding) {
        const bool used_helper = !sharding.shard_shape;
        sharding.shard_shape.reset();
        const bool helper_agrees =
            used_helper && sharding.grid.is_plain() &&
            Placement(shape, vector.dtype, vector.layout, Memory::sharded(sharding)).shard == shard;
        if (!helper_agrees) {
            sharding = {sharding.strategy, sharding.orientation, false, false, sharding.grid, shard};
        }
    };
    Sharding& input = vector.memory.sharding.value();
    if (vector.output_memory && is_flat(*vector.output_memory)) {
        Sharding& output = *vector.output_memory->sharding;
        output.grid = output.grid == input.grid ? grid : output.grid;
        if (before.output_placement().shard == before.input_placement().shard) {
            reshard(output);
        }
    }
    input.grid = grid;
    reshard(input);
    return vector;
}

// On a grid that fits it, and then on the grid that it has.
void add_recut(const Vector& vector, const Cut& cut, const Chip& chip, Vectors& out) {
    const std::int64_t unit = vector.layout == Layout::kTile ? kTileSide : 1;
    const std::int64_t rows = cut.down.length(unit) + cut.down.padding;
    const bool keeps_batches = cut.batches > 1 && rows % (cut.batches * unit) == 0;
    Shape shape = vector.shape;
    shape.dims.resize(std::max<std::size_t>(2, shape.dims.size()));
    if (!keeps_batches) {
        std::ranges::fill(shape.dims, 1);
    }
    shape.dims.back() = cut.across.length(unit);
    shape.dims[shape.dims.size() - 2] = rows / (keeps_batches ? cut.batches : 1) - cut.down.padding;
    if (shape.height() < 1 || shape.width() < 1) {
        return;
    }
    const Sharding& sharding = vector.memory.sharding.value();
    for (const Grid& grid : {tight_grid(sharding, cut, chip), sharding.grid}) {
        out.push_back(with_sharding(vector, shape, grid, {cut.down.side, cut.across.side}));
    }
}

Reduction recut(std::function<std::vector<Cut>(const Cut&, std::int64_t unit)> change) {
    return [change = std::move(change)](const Vector& vector, const Chip& chip) {
        Vectors out;
        if (has_flat_shards(vector)) {
            for (const Cut& cut :
                 change(cut_of(vector.input_placement()), vector.layout == Layout::kTile ? kTileSide : 1)) {
                add_recut(vector, cut, chip, out);
            }
        }
        return out;
    };
}

Reduction lessen(Axis Cut::*axis, std::int64_t Axis::*field) {
    return recut([=](const Cut& cut, std::int64_t unit) {
        const std::int64_t value = (cut.*axis).*field;
        std::vector<std::int64_t> steps = steps_below(value, field == &Axis::side ? kTileSide : 1);
        if (field == &Axis::side && unit == 1) {
            // A row-major shard may be smaller than a tile, though few such sides are legal.
            for (std::int64_t side = kTileSide / 2; side >= 1; side /= 2) {
                steps.insert(steps.begin(), side < value ? 1 : 0, side);
            }
        }
        std::vector<Cut> cuts(steps.size(), cut);
        for (std::size_t index = 0; index < steps.size(); ++index) {
            (cuts[index].*axis).*field = steps[index];
        }
        return cuts;
    });
}

std::vector<Cut> tidier_cuts(const Cut& cut, std::int64_t /*unit*/) {
    std::vector<Cut> cuts(6, cut);
    cuts[0].batches = 1;
    cuts[1].down.lacking = cut.down.lacking == 0 ? 0 : cut.down.side;
    cuts[2].across.lacking = cut.across.lacking == 0 ? 0 : cut.across.side;
    // Without its last, partial shard.
    cuts[3].down = {std::max<std::int64_t>(1, cut.down.shards - 1), cut.down.side, 0, 0};
    cuts[4].across = {std::max<std::int64_t>(1, cut.across.shards - 1), cut.across.side, 0, 0};
    return cuts;
}

Vectors fewer_cores(const Vector& vector, const Chip& /*chip*/) {
    Vectors out;
    if (!has_flat_shards(vector)) {
        return out;
    }
    const CoreRange box = vector.memory.sharding->grid.bounds();
    const auto add = [&](const Grid& grid) {
        out.push_back(with_sharding(vector, vector.shape, grid, vector.input_placement().shard));
    };
    const auto add_box = [&](std::int64_t rows, std::int64_t columns) {
        add({{{box.start, {box.start.x + static_cast<int>(columns) - 1, box.start.y + static_cast<int>(rows) - 1}}}});
    };
    add_box(2, 2);
    for (const std::int64_t rows : steps_below(box.rows(), 1)) {
        add_box(rows, box.columns());
    }
    for (const std::int64_t columns : steps_below(box.columns(), 1)) {
        add_box(box.rows(), columns);
    }
    add(Grid::rectangle(box.rows(), box.columns()));
    return out;
}

// Counted from the last. A remainder by the tile's side is kept at first, since many faults turn on it.
Reduction shorten(std::size_t from_last) {
    return [=](const Vector& vector, const Chip& /*chip*/) {
        Vectors out;
        if (from_last >= vector.shape.dims.size() ||
            (has_flat_shards(vector) && vector.memory.sharding.value().shard_shape)) {
            return out;
        }
        const std::size_t index = vector.shape.dims.size() - 1 - from_last;
        const std::int64_t length = vector.shape.dims[index];
        std::vector<std::int64_t> steps = steps_below(length, from_last < 2 ? kTileSide : 1);
        if (const std::int64_t odd = length % kTileSide; from_last < 2 && odd != 0) {
            steps.insert(steps.begin(), {odd, odd + kTileSide, length / 2 / kTileSide * kTileSide + odd});
        }
        for (const std::int64_t step : steps) {
            out.emplace_back(vector).shape.dims[index] = step;
        }
        return out;
    };
}

Reduction simplify(void (*change)(Vector&)) {
    return [=](const Vector& vector, const Chip& /*chip*/) {
        Vector plainer = vector;
        change(plainer);
        return Vectors{without_repeats(std::move(plainer))};
    };
}

// Shards that suit one form may not suit another, so a new tensor is offered too. A rare level may also give way to
// the common one next to it.
Reduction take_away(Factor factor) {
    return [=](const Vector& vector, const Chip& chip) {
        const FactorRecord& record = factors().at(static_cast<std::size_t>(factor));
        const Forms forms = forms_of(vector);
        if (forms.get(factor) == 0 && factor != Factor::kDtype) {
            return Vectors{};
        }
        Vectors out = record.make_plain == nullptr ? Vectors{} : simplify(record.make_plain)(vector, chip);
        std::size_t common = record.give == nullptr ? forms.get(factor) : 0;
        for (; record.is_rare(common); --common) {
        }
        Random random(vector_id(vector));
        const bool needs_tensor = record.make_plain == nullptr || record.shapes_tensor;
        for (const std::size_t level : {needs_tensor ? 0 : forms.get(factor), common}) {
            if (level < forms.get(factor) && factor != Factor::kDtype) {
                if (std::optional<Vector> other = redraw(vector, forms.with(factor, level), chip, random)) {
                    out.push_back(std::move(*other));
                    break;
                }
            }
        }
        return out;
    };
}

void drop_leading_ones(Vector& vector) {
    std::vector<std::int64_t>& dims = vector.shape.dims;
    while (dims.size() > 2 && dims[0] == 1) {
        dims.erase(dims.begin());
    }
}

}  // namespace

std::array<std::int64_t, 5> size_of(const Vector& vector) {
    const Placement placement = vector.input_placement();
    // An output that is placed as the input is no form of its own.
    Forms forms = forms_of(vector);
    forms = forms.get<Relation>(Factor::kRelation) == Relation::kSame ? forms.with(Factor::kOutput, 0) : forms;
    const auto unusual =
        std::to_array<bool>({forms.get<Order>(Factor::kOrder) == Order::kColMajor,
                             !same_scalars(vector.params, vector.op->default_scalars()), vector.stimulus != Stimulus{},
                             !vector.after.empty(), vector.pad_value != 0});
    const std::optional<Sharding>& sharding = vector.memory.sharding;
    return {std::ssize(forms.levels) - std::ranges::count(forms.levels, 0) + forms.rare_count() +
                std::ranges::count(unusual, true),
            placement.physical.height * placement.physical.width, sharding ? sharding->grid.core_count() : 0,
            vector.shape.elements(), vector.shape.rank() + (vector.shape.batches() > 1 ? 1 : 0)};
}

const std::vector<Reduction>& toward_twin() {
    static const std::vector<Reduction> list = [] {
        std::vector<Reduction> steps{simplify([](Vector& vector) { vector.after.clear(); })};
        // The forms that take a new tensor come last, since most go with the shards.
        for (const bool keeps_tensor : {true, false}) {
            for (std::size_t factor = kFactorCount; factor-- > 0;) {
                if ((factors().at(factor).make_plain != nullptr) == keeps_tensor) {
                    steps.push_back(take_away(static_cast<Factor>(factor)));
                }
            }
        }
        steps.push_back(simplify([](Vector& vector) { vector.params = vector.op->default_scalars(); }));
        steps.push_back(simplify([](Vector& vector) { vector.stimulus = {}; }));
        return steps;
    }();
    return list;
}

const std::vector<Reduction>& toward_one_tile() {
    static const std::vector<Reduction> list = [] {
        std::vector<Reduction> steps{lessen(&Cut::down, &Axis::shards),
                                     lessen(&Cut::across, &Axis::shards),
                                     lessen(&Cut::down, &Axis::side),
                                     lessen(&Cut::across, &Axis::side),
                                     recut(tidier_cuts),
                                     fewer_cores};
        for (std::size_t from_last = Shape::kMaxRank; from_last-- > 0;) {
            steps.push_back(shorten(from_last));
        }
        steps.push_back(simplify(drop_leading_ones));
        steps.push_back(simplify([](Vector& vector) { vector.extra_padding.height = 0; }));
        steps.push_back(simplify([](Vector& vector) { vector.extra_padding.width = 0; }));
        steps.push_back(simplify([](Vector& vector) { vector.pad_value = 0; }));
        return steps;
    }();
    return list;
}

}  // namespace sweep
