#include "sweeps/suites/forms.h"

#include <algorithm>
#include <numeric>

#include "shard_spec/rules.h"
#include "shard_spec/shardings.h"

namespace sweep {
namespace {

bool has_shards(Place place) {
    return place >= Place::kHeight;
}

// One draw, which may miss the forms that follow from sizes.
class FormDraw {
public:
    FormDraw(const Forms& forms, Random& random) : forms_(forms), random_(random) {}

    Vector draw() {
        give_forms(true);
        draw_shape();
        draw_padding();
        draw_memories();
        give_forms(false);
        return vector_;
    }

private:
    void give_forms(bool before_tensor) {
        for (std::size_t index = 0; const FactorRecord& factor : factors()) {
            const std::size_t level = forms_.levels.at(index++);
            if (level != 0 && factor.give != nullptr && factor.shapes_tensor == before_tensor) {
                factor.give(vector_, level, random_);
            }
        }
    }

    int draw_int(int least, int most) { return static_cast<int>(random_.between(least, most)); }

    void draw_shape() {
        const bool padded = forms_.get<bool>(Factor::kPadded);
        const bool tiled = vector_.layout == Layout::kTile;
        unit_ = {kTileSide, tiled || !padded ? kTileSide : random_.pick(std::to_array<std::int64_t>({8, 16, 24, 40}))};
        const auto size = forms_.get<Size>(Factor::kSize);
        if (size >= Size::kOneElement) {
            vector_.shape.dims.assign(random_.between(1, 4), 1);
            vector_.shape.dims[random_.below(vector_.shape.rank())] = size == Size::kEmpty ? 0 : 1;
            return;
        }
        // A large tensor is just past both of its thresholds.
        const bool large = size == Size::kLarge;
        // A wrong stride past the padding shows only in a second row of tiles, or a second batch.
        const bool strided = forms_.get<bool>(Factor::kOwnPadding);
        const std::int64_t down = large || strided ? 4 : random_.between(2, 8);
        Extent last{down * unit_.height,
                    ((large ? kTileElements / unit_.width : 0) + random_.between(2, 8)) * unit_.width};
        const std::int64_t rank = random_.between(strided ? 3 : 2, 4);
        if (strided) {
            last.height = 2 * unit_.height;
        } else if (rank > 2) {
            // A policy rule wants a ROW_MAJOR tensor's width to be a multiple of its height.
            last.height = tiled ? unit_.height * random_.divisor_of(down) : std::gcd(last.height, last.width);
        }
        const std::int64_t batches = down * unit_.height / last.height;
        if (padded && tiled) {
            // The width ends inside a block float's block.
            last.height -= random_.below(kTileSide);
            last.width -= random_.between(1, kBlockElements - 1);
            last.width -= random_.below(2) * kBlockElements;
        }
        const std::int64_t outer = rank > 3 ? random_.divisor_of(batches) : 1;
        std::vector<std::int64_t>& dims = vector_.shape.dims = {outer, batches / outer, last.height, last.width};
        dims.erase(dims.begin(), dims.end() - rank);
    }

    // Shards must also fit the output, which has the least padding, so one side may have to do without.
    void draw_padding() {
        if (forms_.get<bool>(Factor::kOwnPadding)) {
            const bool sharded = forms_.get<Order>(Factor::kOrder) != Order::kNone;
            const auto side = [&] { return sharded && random_.one_in(3) ? 0 : random_.between(1, 2) * kTileSide; };
            while (vector_.extra_padding == Extent{}) {
                vector_.extra_padding = {side(), side()};
            }
        }
    }

    Grid draw_grid(bool one_row, bool one_range) {
        const int rows = one_row ? 1 : draw_int(2, 3);
        Grid grid = Grid::rectangle(rows, rows == 3 ? 2 : draw_int(2, 3));
        if (!forms_.get<bool>(Factor::kIrregularGrid)) {
            return grid;
        }
        CoreRange& range = grid.ranges.front();
        if (one_row || one_range || random_.one_in(2)) {
            const int down = one_row ? 0 : 1;
            range = {{1, down}, {range.end.x + 1, range.end.y + down}};
            return grid;
        }
        return {{{{0, 0}, {range.end.x, 0}}, {{0, 1}, {range.end.x - 1, rows - 1}}}};
    }

    Memory draw_memory(Place place, Orientation orientation, const Grid& grid) {
        if (!has_shards(place)) {
            return {place == Place::kDram ? Buffer::kDram : Buffer::kL1};
        }
        const Buffer buffer = place == Place::kDramShards ? Buffer::kDram : Buffer::kL1;
        if (place == Place::kNd) {
            std::vector<std::int64_t> shard = vector_.shape.dims;
            for (std::int64_t& side : shard) {
                side = std::min(side, random_.between(1, 2));
            }
            shard[shard.size() - 2] *= unit_.height;
            shard.back() *= unit_.width;
            return {buffer, Sharding::nd(orientation, grid, std::move(shard))};
        }
        constexpr std::array kStrategies{Strategy::kHeight, Strategy::kWidth, Strategy::kBlock};
        const Strategy strategy = place == Place::kDramShards
                                      ? random_.pick(kStrategies)
                                      : kStrategies.at(static_cast<int>(place) - static_cast<int>(Place::kHeight));
        Sharding sharding{strategy, orientation, false, false, grid};
        const Extent room = shard_capacity(sharding);
        const Extent physical =
            Placement(vector_.shape, vector_.dtype, vector_.layout, {}, vector_.tile, vector_.extra_padding).physical;
        const auto side = [&](std::int64_t length, std::int64_t count, std::int64_t unit) {
            return count == 1 ? length : round_up(divide_up(length, count), unit) + (random_.one_in(3) ? unit : 0);
        };
        sharding.shard_shape =
            Extent{side(physical.height, room.height, unit_.height), side(physical.width, room.width, unit_.width)};
        return {buffer, std::move(sharding)};
    }

    void draw_memories() {
        const auto input = forms_.get<Place>(Factor::kInput);
        const auto output = forms_.get<Place>(Factor::kOutput);
        const auto relation = forms_.get<Relation>(Factor::kRelation);
        const auto either_is = [&](Place place) { return input == place || output == place; };
        const bool by_rows = forms_.get<Order>(Factor::kOrder) != Order::kColMajor;
        const auto orientation = [](bool rows) { return rows ? Orientation::kRowMajor : Orientation::kColMajor; };
        Grid grid = draw_grid(either_is(Place::kDramShards), either_is(Place::kBlock));
        vector_.memory = draw_memory(input, orientation(by_rows), grid);
        if (relation == Relation::kOtherGrid) {
            grid = draw_grid(output == Place::kDramShards, output == Place::kBlock);
        }
        if (relation != Relation::kSame) {
            const bool turned = relation == Relation::kOtherOrientation;
            vector_.output_memory = draw_memory(output, orientation(by_rows != turned), grid);
        }
    }

    const Forms& forms_;
    Random& random_;
    Vector vector_;
    // What a shard's sides are multiples of.
    Extent unit_;
};

}  // namespace

bool may_go_together(const Forms& forms) {
    const auto input = forms.get<Place>(Factor::kInput);
    const auto output = forms.get<Place>(Factor::kOutput);
    const auto relation = forms.get<Relation>(Factor::kRelation);
    const auto dtype = forms.get<DType>(Factor::kDtype);
    const auto destination = forms.get<Destination>(Factor::kDestination);
    const auto on_cores = [](Place place) { return has_shards(place) && place != Place::kDramShards; };
    const bool any_shards = has_shards(input) || has_shards(output);
    const bool relation_fits = has_shards(input) && has_shards(output)
                                   ? relation != Relation::kMoved && (relation != Relation::kSame || input == output)
                                   : relation == (input == output ? Relation::kSame : Relation::kMoved);
    return relation_fits && any_shards == (forms.get<Order>(Factor::kOrder) != Order::kNone) &&
           (any_shards || (!forms.get<bool>(Factor::kUneven) && !forms.get<bool>(Factor::kIrregularGrid))) &&
           (forms.get<Layout>(Factor::kLayout) == Layout::kTile ||
            (!is_block_float(dtype) && !forms.get<bool>(Factor::kSmallTile) &&
             !forms.get<bool>(Factor::kOwnPadding))) &&
           (!any_shards || forms.get<Size>(Factor::kSize) < Size::kOneElement) &&
           (forms.get<Fusion>(Factor::kFused) == Fusion::kNone ||
            (!forms.get<bool>(Factor::kGradMemory) && destination != Destination::kOtherDtype)) &&
           (destination != Destination::kInPlace || relation == Relation::kSame) &&
           (destination != Destination::kOtherDtype || !is_integer(dtype)) &&
           (forms.get<SubCores>(Factor::kSubCores) != SubCores::kPartial || on_cores(input) || on_cores(output));
}

std::optional<Vector> draw_vector(const Forms& forms, const Chip& chip, Random& random) {
    constexpr int kMostAttempts = 3000;
    const auto suits = [&](const Placement& placement) {
        return (!placement.is_sharded() || placement.shard_count() > 1) && meets_tensor_rules(placement, chip);
    };
    for (int attempt = 0; attempt < kMostAttempts && may_go_together(forms); ++attempt) {
        Vector vector = FormDraw(forms, random).draw();
        const Placement input = vector.input_placement();
        const Placement output = vector.output_placement();
        if (forms_of(vector, input, output) == forms && suits(input) && suits(output) &&
            (!vector.grad_memory || suits({vector.shape, vector.dtype, vector.layout, *vector.grad_memory, vector.tile,
                                           vector.extra_padding}))) {
            return vector;
        }
    }
    return std::nullopt;
}

std::optional<Vector> redraw(const Vector& call, Forms forms, const Chip& chip, Random& random) {
    if (forms.get<Relation>(Factor::kRelation) == Relation::kSame) {
        forms = forms.with(Factor::kOutput, forms.get(Factor::kInput));
    }
    std::optional<Vector> vector = forms.suits(*call.op) ? draw_vector(forms, chip, random) : std::nullopt;
    if (!vector) {
        return std::nullopt;
    }
    vector->op = call.op;
    vector->params = call.params;
    vector->stimulus = call.stimulus;
    vector->seed = call.seed;
    vector->after = call.after;
    vector->output_dtype = call.op->conversion == Conversion::kNone ? vector->output_dtype : call.output_dtype;
    return without_repeats(std::move(*vector));
}

Vector without_repeats(Vector vector) {
    vector.output_memory = vector.output_memory == vector.memory ? std::nullopt : vector.output_memory;
    vector.output_dtype = vector.output_dtype == vector.dtype ? std::nullopt : vector.output_dtype;
    vector.grad_memory = vector.grad_memory == vector.memory ? std::nullopt : vector.grad_memory;
    return vector;
}

std::vector<DType> conversions_of(const UnaryOp& op, DType dtype, Layout layout) {
    std::vector<DType> targets;
    std::ranges::copy_if(op.dtypes, std::back_inserter(targets), [&](DType target) {
        const bool keeps_width = record_of(target).stored_bits == record_of(dtype).stored_bits;
        return target != dtype && (layout == Layout::kTile || !is_block_float(target)) &&
               (op.conversion == Conversion::kValue || (op.conversion == Conversion::kBits && keeps_width));
    });
    return targets;
}

Vector with_op(Vector vector, const UnaryOp& op, Random& random) {
    vector.op = &op;
    vector.params = op.default_scalars();
    const std::vector<DType> targets = conversions_of(op, vector.dtype, vector.layout);
    if (!targets.empty() && vector.output != OutputMode::kInPlace) {
        vector.output_dtype = random.pick(targets);
    }
    return vector;
}

}  // namespace sweep
