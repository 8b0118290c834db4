#include "harness/investigate/variations.h"

#include <algorithm>
#include <numeric>

#include "harness/investigate/smaller.h"
#include "sweeps/suites/forms.h"
#include "sweeps/suites/selection.h"
#include "sweeps/vector/forms.h"

namespace sweep {
namespace {

// A simulator takes its time over every tile.
constexpr std::int64_t kMostProbeElements = 128 * kTileElements;

bool has_rare_place(const Forms& forms) {
    return forms.get<Place>(Factor::kInput) >= Place::kNd || forms.get<Place>(Factor::kOutput) >= Place::kNd;
}

// `call`, on the tensors of `tensor`.
Vector placed_like(Vector call, const Vector& tensor) {
    call.shape = tensor.shape;
    call.layout = tensor.layout;
    call.memory = tensor.memory;
    call.output_memory = tensor.output_memory;
    return call;
}

std::optional<Vector> redrawn(const Vector& call, const Forms& forms, const Chip& chip, Random& random) {
    const std::optional<Vector> drawn = draw_vector(forms, chip, random);
    if (!drawn) {
        return std::nullopt;
    }
    Vector vector = placed_like(call, *drawn);
    vector.tile = drawn->tile;
    vector.sub_core_grids = drawn->sub_core_grids;
    return vector;
}

Simplification by_change(void (*change)(Vector&)) {
    return [change](const Vector& vector, const Chip& chip, Random& random) {
        std::vector<Vector> offers{vector};
        change(offers[0]);
        if (offers[0].output_memory == offers[0].memory) {
            offers[0].output_memory.reset();
        }
        // Shards that suit one layout or tile may not suit another.
        const Forms forms = forms_of(vector)
                                .with(Factor::kLayout, offers[0].layout)
                                .with(Factor::kSmallTile, offers[0].tile != kUsualTile);
        if (const auto other = forms == forms_of(vector) ? std::nullopt : redrawn(offers[0], forms, chip, random)) {
            offers.push_back(*other);
        }
        return offers;
    };
}

std::vector<Vector> in_common_places(const Vector& vector, const Chip& chip, Random& random) {
    Forms forms = forms_of(vector);
    if (!has_rare_place(forms)) {
        return {};
    }
    for (const Factor side : {Factor::kInput, Factor::kOutput}) {
        forms = forms.get<Place>(side) >= Place::kNd ? forms.with(side, Place::kBlock) : forms;
    }
    const std::optional<Vector> other = redrawn(vector, forms, chip, random);
    return other ? std::vector{*other} : std::vector<Vector>{};
}

class Variations {
public:
    Variations(const Vector& plainest, const std::vector<const UnaryOp*>& other_ops, const Chip& chip, Random& random)
        : plainest_(plainest), other_ops_(other_ops), chip_(chip), random_(random) {}

    // A few of the forms are others, and the sizes are new.
    std::optional<Vector> with_other_forms() {
        Forms forms;
        do {
            forms = forms_of(plainest_);
            for (std::int64_t changes = random_.below(6); changes > 0; --changes) {
                const auto factor = random_.pick(kFreeFactors);
                const std::size_t level =
                    random_.below(std::ssize(factors().at(static_cast<std::size_t>(factor)).levels));
                forms = forms.with(factor, level);
            }
            if (forms.get<Relation>(Factor::kRelation) == Relation::kSame) {
                forms = forms.with(Factor::kOutput, forms.get(Factor::kInput));
            }
        } while (!may_go_together(forms) && forms != forms_of(plainest_));
        return redrawn(plainest_, forms, chip_, random_);
    }

    Vector on(const Vector& tensor) {
        Vector vector = placed_like(plainest_, tensor);
        if (plainest_.output_memory && !vector.output_memory && random_.one_in(2)) {
            vector.output_memory = Memory{random_.one_in(2) ? Buffer::kDram : Buffer::kL1};
            if (random_.one_in(2)) {
                std::swap(vector.memory, *vector.output_memory);
            }
        }
        vector.tile = vector.layout == Layout::kTile ? vector.tile : kUsualTile;
        if (vector.sub_core_grids) {
            vector.sub_core_grids = some_cores();
        }
        return vector;
    }

    Vector nudged(Vector vector) {
        for (std::int64_t steps = random_.between(1, 3); steps > 0; --steps) {
            const std::vector<Vector> offers = random_.pick(reductions())(vector, chip_);
            vector = offers.empty() ? vector : random_.pick(offers);
        }
        return vector;
    }

    // Changes what no tensor above does.
    void vary(Vector& vector) {
        if (vector.layout == Layout::kTile && vector.shape.rank() > 0 && random_.one_in(4)) {
            // The same tiles, ending somewhere else, and often where a face ends.
            std::int64_t& side =
                vector.shape.dims[vector.shape.rank() - (vector.shape.rank() > 1 && random_.one_in(3) ? 2 : 1)];
            side = round_up(side, kTileSide) - (random_.one_in(2) ? kBlockElements : random_.below(kTileSide));
        }
        const UnaryOp& op = *vector.op;
        switch (random_.below(16)) {
            case 0:
            case 1:
                vector.dtype = random_.pick(op.dtypes);
                break;
            case 2:
            case 3:
                vector.output_dtype.reset();
                vector = with_op(vector, *random_.pick(other_ops_), random_);
                break;
            case 4:
                vector.params = op.other_scalars.empty() || random_.one_in(2) ? op.default_scalars()
                                                                              : random_.pick(op.other_scalars);
                break;
            case 5:
                vector.output = vector.output == OutputMode::kNew ? OutputMode::kPreallocated : OutputMode::kNew;
                break;
            case 6:
                vector.sub_core_grids.reset();
                vector.tile = kUsualTile;
                break;
            default:
                break;
        }
        vector.output_dtype = vector.output_dtype == vector.dtype ? std::nullopt : vector.output_dtype;
        vector.output_memory = vector.output_memory == vector.memory ? std::nullopt : vector.output_memory;
    }

private:
    static constexpr std::array kFreeFactors{Factor::kLayout, Factor::kInput,    Factor::kOutput,       Factor::kInput,
                                             Factor::kOutput, Factor::kRelation, Factor::kRelation,     Factor::kOrder,
                                             Factor::kUneven, Factor::kPadded,   Factor::kIrregularGrid};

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

const std::vector<Simplification>& simplifications() {
    static const std::vector<Simplification> all{
        by_change([](Vector& vector) {
            vector.output = OutputMode::kNew;
            vector.output_dtype = vector.op->conversion == Conversion::kNone ? std::nullopt : vector.output_dtype;
        }),
        by_change([](Vector& vector) { vector.sub_core_grids.reset(); }),
        by_change([](Vector& vector) { vector.tile = kUsualTile; }),
        by_change(
            [](Vector& vector) { vector.dtype = vector.output_dtype ? vector.dtype : vector.op->dtypes.front(); }),
        by_change([](Vector& vector) { vector.params = vector.op->default_scalars(); }),
        by_change([](Vector& vector) { vector.output_memory.reset(); }),
        by_change([](Vector& vector) { vector.layout = Layout::kTile; }),
        in_common_places,
        by_change([](Vector& vector) { vector.memory = {}; }),
    };
    return all;
}

unsigned foreign_traits(const Vector& vector, const Vector& plainest) {
    const auto only_here = [&](const auto& has) { return has(vector) && !has(plainest); };
    const std::array traits{vector.op != plainest.op || !same_scalars(vector.params, plainest.params),
                            vector.dtype != plainest.dtype || vector.output_dtype != plainest.output_dtype,
                            vector.stimulus != plainest.stimulus,
                            !vector.after.empty(),
                            only_here([](const Vector& one) { return one.layout == Layout::kRowMajor; }),
                            only_here([](const Vector& one) { return one.tile != kUsualTile; }),
                            only_here([](const Vector& one) { return one.sub_core_grids.has_value(); }),
                            only_here([](const Vector& one) { return one.output != OutputMode::kNew; }),
                            only_here([](const Vector& one) { return one.output_memory.has_value(); }),
                            only_here([](const Vector& one) { return has_rare_place(forms_of(one)); })};
    return std::accumulate(traits.begin(), traits.end(), 0U, [](unsigned bits, bool has) { return bits << 1U | has; });
}

std::vector<Vector> varied_tensors(const Chip& chip, std::uint64_t seed) {
    std::vector<Vector> tensors;
    select_vectors({.ops = {"neg"}, .seed = static_cast<std::int64_t>(seed), .chip = &chip}, [&](Vector&& vector) {
        if (vector.shape.elements() <= kMostProbeElements) {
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
        variations.vary(vector);
    }
    return all;
}

}  // namespace sweep
