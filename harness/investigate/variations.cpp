#include "harness/investigate/variations.h"

#include <algorithm>

#include "harness/investigate/smaller.h"
#include "sweeps/suites/forms.h"
#include "sweeps/suites/selection.h"
#include "sweeps/vector/forms.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

// A simulator takes its time over every tile.
constexpr std::int64_t kMostProbeElements = 128 * kTileElements;

// `call`, on the tensors of `tensor`.
Vector placed_like(Vector call, const Vector& tensor) {
    call.shape = tensor.shape;
    call.layout = tensor.layout;
    call.memory = tensor.memory;
    call.output_memory = tensor.output_memory;
    return call;
}

class Variations {
public:
    Variations(const Vector& plainest, const std::vector<const UnaryOp*>& other_ops, const Chip& chip, Random& random)
        : plainest_(plainest), other_ops_(other_ops), chip_(chip), random_(random) {}

    // A few of the forms are others, and the sizes are new.
    std::optional<Vector> with_other_forms() {
        constexpr int kMostAttempts = 50;
        const Forms start = forms_of(plainest_);
        for (int attempt = 0; attempt < kMostAttempts; ++attempt) {
            Forms forms = start;
            for (std::int64_t changes = random_.below(7); changes > 0; --changes) {
                const std::size_t index = random_.below(kFactorCount);
                const FactorRecord& factor = factors().at(index);
                const std::size_t level = random_.below(std::ssize(factor.levels));
                // Most keep the rare forms that they started with, and get no other.
                if (!(factor.is_rare(level) || factor.is_rare(start.levels.at(index))) || random_.one_in(3)) {
                    forms.levels.at(index) = static_cast<std::uint8_t>(level);
                }
            }
            // Few changes of a place leave the relation as it was, so that is drawn until it fits.
            if (forms.get(Factor::kOutput) != start.get(Factor::kOutput) || (attempt > 0 && random_.one_in(2))) {
                forms = forms.with(Factor::kRelation, random_.below(static_cast<int>(Relation::kOtherShards) + 1));
                forms = forms.with(Factor::kOrder, random_.below(static_cast<int>(Order::kColMajor) + 1));
            }
            if (std::optional<Vector> vector = redraw(plainest_, forms, chip_, random_)) {
                return vector;
            }
        }
        return std::nullopt;
    }

    Vector on(const Vector& tensor) {
        Vector vector = placed_like(plainest_, tensor);
        if (plainest_.output_memory && !vector.output_memory && random_.one_in(2)) {
            vector.output_memory = Memory{random_.one_in(2) ? Buffer::kDram : Buffer::kL1};
            if (random_.one_in(2)) {
                std::swap(vector.memory, *vector.output_memory);
            }
        }
        if (vector.layout != Layout::kTile) {
            vector.tile = kUsualTile;
            vector.extra_padding = {};
            vector.pad_value = 0;
        }
        if (vector.sub_core_grids) {
            vector.sub_core_grids = some_cores();
        }
        return vector;
    }

    Vector nudged(Vector vector) {
        for (std::int64_t steps = random_.between(1, 3); steps > 0; --steps) {
            const std::vector<Vector> offers =
                random_.pick(random_.one_in(4) ? toward_twin() : toward_one_tile())(vector, chip_);
            vector = offers.empty() ? vector : random_.pick(offers);
        }
        return vector;
    }

    // Changes what no tensor above does.
    Vector varied(Vector vector) {
        if (vector.layout == Layout::kTile && vector.shape.rank() > 0 && vector.shape.elements() > 0 &&
            random_.one_in(4)) {
            // The same tiles, ending somewhere else, and often where a face ends.
            std::int64_t& side =
                vector.shape.dims[vector.shape.rank() - (vector.shape.rank() > 1 && random_.one_in(3) ? 2 : 1)];
            side = round_up(side, kTileSide) - (random_.one_in(2) ? kBlockElements : random_.below(kTileSide));
        }
        const UnaryOp& op = *vector.op;
        if (random_.one_in(other_ops_.size() > 4 ? 2 : 6)) {
            vector.output_dtype = op.conversion == Conversion::kNone ? vector.output_dtype : std::nullopt;
            vector = with_op(vector, *random_.pick(other_ops_), random_);
        } else if (random_.one_in(8)) {
            vector.params =
                op.other_scalars.empty() || random_.one_in(2) ? op.default_scalars() : random_.pick(op.other_scalars);
        }
        vector.dtype = random_.one_in(8) ? random_.pick(vector.op->dtypes) : vector.dtype;
        // On one seed's data, a condition could pass for true by the place of a wrong input.
        vector.seed = random_.one_in(2) ? random_.below(kMaxSeed) : vector.seed;
        return without_repeats(std::move(vector));
    }

private:
    Grid some_cores() {
        const auto draw = [&](int most) { return static_cast<int>(random_.between(0, most)); };
        const Core start = random_.one_in(4) ? Core{draw(1), draw(1)} : Core{};
        const Core end{std::max(start.x, draw(chip_.grid_x - 1)), std::max(start.y, draw(chip_.grid_y - 1))};
        return {{{start, random_.one_in(4) ? Core{chip_.grid_x - 1, chip_.grid_y - 1} : end}}};
    }

    const Vector& plainest_;
    const std::vector<const UnaryOp*>& other_ops_;
    const Chip& chip_;
    Random& random_;
};

}  // namespace

int count_foreign_traits(const Vector& vector, const Vector& plainest) {
    const Forms forms = forms_of(vector);
    const Forms start = forms_of(plainest);
    int count = vector.op != plainest.op || !same_scalars(vector.params, plainest.params) ? 1 : 0;
    for (std::size_t index = 0; const FactorRecord& factor : factors()) {
        const std::size_t level = forms.levels.at(index);
        // A common form of the shards comes with any new tensor.
        const bool stands_out = factor.is_rare(level) || factor.give != nullptr;
        count += level != 0 && level != start.levels.at(index) && stands_out ? 1 : 0;
        ++index;
    }
    return count;
}

std::vector<Vector> varied_tensors(const Chip& chip, std::uint64_t seed) {
    std::vector<Vector> tensors;
    select_vectors({.ops = {"neg"}, .seed = static_cast<std::int64_t>(seed), .chip = &chip}, [&](Vector&& vector) {
        if (vector.shape.elements() > 0 && vector.shape.elements() <= kMostProbeElements && !vector.has_own_padding()) {
            tensors.push_back(placed_like({}, vector));
        }
    });
    return tensors;
}

std::vector<Vector> variations_of(const Vector& plainest, const std::vector<Vector>& tensors,
                                  const std::vector<const UnaryOp*>& other_ops, const Chip& chip, Random& random) {
    constexpr int kOfEachKind = 600;
    Variations variations(plainest, other_ops, chip, random);
    std::vector<Vector> all;
    for (int count = 0; count < kOfEachKind; ++count) {
        all.push_back(variations.with_other_forms().value_or(plainest));
        all.push_back(count % 3 == 0 ? variations.nudged(plainest) : variations.on(random.pick(tensors)));
    }
    for (const Vector& tensor : tensors) {
        all.push_back(variations.on(tensor));
    }
    for (Vector& vector : all) {
        vector = variations.varied(std::move(vector));
    }
    return all;
}

}  // namespace sweep
