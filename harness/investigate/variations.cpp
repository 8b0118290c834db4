#include "harness/investigate/variations.h"

#include "harness/investigate/smaller.h"
#include "kernels/ops/catalogue.h"
#include "results/triage/failure.h"
#include "sweeps/suites/forms.h"
#include "sweeps/suites/selection.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

// A few of the forms are others, and the sizes are new.
Vector with_other_forms(const Vector& plainest, const Chip& chip, Random& random) {
    constexpr int kMostAttempts = 50;
    const Forms start = forms_of(plainest);
    for (int attempt = 0; attempt < kMostAttempts; ++attempt) {
        Forms forms = start;
        for (std::int64_t changes = random.below(7); changes > 0; --changes) {
            const std::size_t index = random.below(kFactorCount);
            const FactorRecord& factor = factors().at(index);
            const std::size_t level = random.below(std::ssize(factor.levels));
            // Most keep the rare forms that they started with, and get no other.
            if (!(factor.is_rare(level) || factor.is_rare(start.levels.at(index))) || random.one_in(3)) {
                forms.levels.at(index) = static_cast<std::uint8_t>(level);
            }
        }
        // Few changes of a place leave the relation as it was, so that is drawn until it fits.
        if (forms.get(Factor::kOutput) != start.get(Factor::kOutput) || (attempt > 0 && random.one_in(2))) {
            forms = forms.with(Factor::kRelation, random.below(static_cast<int>(Relation::kOtherShards) + 1));
            forms = forms.with(Factor::kOrder, random.below(static_cast<int>(Order::kColMajor) + 1));
        }
        if (std::optional<Vector> vector = redraw(plainest, forms, chip, random)) {
            return *vector;
        }
    }
    return plainest;
}

// The call, on the tensors of another.
Vector placed_like(Vector call, const Vector& other, const Chip& chip, Random& random) {
    const bool moves = call.output_memory && !other.output_memory && random.one_in(2);
    call.shape = other.shape;
    call.layout = other.layout;
    call.memory = other.memory;
    call.output_memory = moves ? Memory{random.one_in(2) ? Buffer::kDram : Buffer::kL1} : other.output_memory;
    if (moves && random.one_in(2)) {
        std::swap(call.memory, *call.output_memory);
    }
    if (call.sub_core_grids) {
        const auto draw = [&](int count) {
            return static_cast<int>(random.one_in(4) ? count - 1 : random.below(count));
        };
        const Core start = random.one_in(4) ? Core{draw(2), draw(2)} : Core{};
        call.sub_core_grids = {{{start, {std::max(start.x, draw(chip.grid_x)), std::max(start.y, draw(chip.grid_y))}}}};
    }
    return call;
}

Vector nudged(Vector vector, const Chip& chip, Random& random) {
    for (std::int64_t steps = random.between(1, 3); steps > 0; --steps) {
        const std::vector<Vector> offers =
            random.pick(random.one_in(4) ? toward_twin() : toward_one_tile())(vector, chip);
        vector = offers.empty() ? vector : random.pick(offers);
    }
    return vector;
}

// Changes what nothing above does.
Vector varied(Vector vector, const std::vector<const UnaryOp*>& ops, Random& random) {
    if (vector.layout == Layout::kTile && vector.shape.rank() > 0 && vector.shape.elements() > 0 && random.one_in(4)) {
        // The same tiles, ending somewhere else, and often where a face ends.
        std::int64_t& side =
            vector.shape.dims[vector.shape.rank() - (vector.shape.rank() > 1 && random.one_in(3) ? 2 : 1)];
        side = round_up(side, kTileSide) - (random.one_in(2) ? kBlockElements : random.below(kTileSide));
    }
    const UnaryOp& op = *vector.op;
    if (random.one_in(2)) {
        vector.output_dtype = op.conversion == Conversion::kNone ? vector.output_dtype : std::nullopt;
        const UnaryOp& other = *random.pick(ops);
        vector.dtype = std::ranges::count(other.dtypes, vector.dtype) > 0 ? vector.dtype : other.dtypes.front();
        vector = with_op(vector, other, random);
    } else if (random.one_in(8)) {
        vector.params =
            op.other_scalars.empty() || random.one_in(2) ? op.default_scalars() : random.pick(op.other_scalars);
    }
    vector.dtype = random.one_in(8) ? random.pick(vector.op->dtypes) : vector.dtype;
    // On one seed's data, a condition could pass for true by the place of a wrong input.
    vector.seed = random.one_in(2) ? random.below(kMaxSeed) : vector.seed;
    return without_repeats(std::move(vector));
}

}  // namespace

std::vector<Vector> variations_of(const Vector& plainest, const FailureGroup& group, const Chip& chip, Random& random) {
    constexpr int kOfEachKind = 600;
    // A simulator takes its time over every tile.
    constexpr std::int64_t kMostElements = 128 * kTileElements;
    // TT-NN runs `add` as a binary op. Ops that share a fault of placement add little to each other, and each needs a
    // kernel of its own.
    std::vector<const UnaryOp*> ops{&find_op("neg"), &find_op("exp"), &find_op("add")};
    for (const std::string& name : group.ops) {
        const UnaryOp* op = look_up_op(name);
        if (op != nullptr && op->origin == Origin::kCatalogue && ops.size() < (twin_fails_too(group.blame) ? 24 : 5)) {
            ops.push_back(op);
        }
    }
    std::vector<Vector> all;
    const auto add = [&](const Vector& vector) { all.push_back(varied(vector, ops, random)); };
    for (int count = 0; count < kOfEachKind; ++count) {
        add(with_other_forms(plainest, chip, random));
        add(count % 3 == 0 ? nudged(plainest, chip, random) : plainest);
    }
    select_vectors({.ops = {"neg"}, .seed = random.below(kMaxSeed), .chip = &chip}, [&](Vector&& other) {
        if (other.shape.elements() > 0 && other.shape.elements() <= kMostElements && !other.has_own_padding()) {
            add(placed_like(plainest, other, chip, random));
            add(placed_like(plainest, other, chip, random));
        }
    });
    return all;
}

}  // namespace sweep
