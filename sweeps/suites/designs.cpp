#include "sweeps/suites/designs.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "sweeps/suites/covering.h"

namespace sweep {
namespace {

void add_both_orders(Vector one, Vector other, std::vector<Vector>& pairs) {
    pairs.emplace_back(one).after = {other};
    pairs.emplace_back(std::move(other)).after = {std::move(one)};
}

Memory tile_on_each(Strategy strategy, int rows, int columns, Extent shard = kUsualTile) {
    return Memory::sharded({strategy, Orientation::kRowMajor, false, false, Grid::rectangle(rows, columns), shard});
}

Vector small_call(DType dtype) {
    return {.shape = {{2 * kTileSide, 2 * kTileSide}}, .dtype = dtype};
}

// A cached program is found by a hash of the call, so each pair differs in one thing that such a hash may leave out.
std::vector<Vector> tensor_pairs(const std::vector<DType>& dtypes) {
    const Memory blocks = tile_on_each(Strategy::kBlock, 3, 3);
    std::vector<Vector> pairs;
    const auto add = [&](const Memory& input, const Memory& output, const auto& change) {
        Vector one = small_call(dtypes.front());
        one.memory = input;
        one.output_memory = output == input ? std::nullopt : std::optional(output);
        Vector other = one;
        change(other);
        add_both_orders(std::move(one), std::move(other), pairs);
    };
    for (const Memory& input : {blocks, Memory{}}) {
        for (const Memory& output : {blocks, Memory{}}) {
            add(input, output, [](Vector& vector) { vector.shape = {{3 * kTileSide, 3 * kTileSide}}; });
        }
        add(blocks, input, [](Vector& vector) { vector.memory = tile_on_each(Strategy::kBlock, 2, 2); });
    }
    if (dtypes.size() > 1) {
        add(blocks, blocks, [&](Vector& vector) { vector.dtype = dtypes[1]; });
    }
    add(blocks, Memory{}, [](Vector& vector) { vector.output_memory = Memory{Buffer::kL1}; });
    add(blocks, blocks, [](Vector& vector) { vector.output = OutputMode::kInPlace; });
    return pairs;
}

// On either side of each threshold of TT-NN's program factories. They deal pages among the cores, give each core
// circular buffers of two pages, and cut a ROW_MAJOR row into chunks of a tile's elements.
std::vector<Vector> threshold_tensors(DType dtype, const Chip& chip) {
    const std::int64_t cores = chip.core_count();
    const Layout rows = is_block_float(dtype) ? Layout::kTile : Layout::kRowMajor;
    std::vector<Vector> all;
    const auto add = [&](std::vector<std::int64_t> dims, Layout layout) {
        all.push_back({.shape = {std::move(dims)}, .dtype = dtype, .layout = layout});
    };
    for (const std::int64_t past : {0, 1}) {
        add({2, kTileElements + past}, rows);
        add({cores + past, kTileElements}, rows);
        add({(2 * cores + past) * kTileSide, kTileSide}, Layout::kTile);
    }
    add({3, 2 * kTileElements + 8}, rows);
    add({1}, Layout::kTile);
    add({1, 1}, rows);
    add({kTileSide, 0}, rows);
    return all;
}

std::vector<Vector> scalar_pair(const Vector& one) {
    std::vector<Vector> pairs;
    if (!one.op->other_scalars.empty()) {
        Vector other = one;
        other.params = one.op->other_scalars.front();
        add_both_orders(one, std::move(other), pairs);
    }
    return pairs;
}

// Each breaks a rule that is the same for every op.
std::vector<Vector> illegal_forms(const Vector& legal, const Chip& chip) {
    std::vector<Vector> calls(5, legal);
    calls[0].tile = {kTileSide - 1, kTileSide};
    calls[1].memory = {Buffer::kL1,
                       Sharding::nd(Orientation::kRowMajor, Grid::rectangle(2, 2), {1, kTileSide, kTileSide})};
    calls[2].memory = tile_on_each(Strategy::kBlock, 2, 2);
    calls[2].memory.buffer = Buffer::kDram;
    calls[3].output = OutputMode::kInPlace;
    calls[3].output_memory = Memory{Buffer::kL1};
    calls[4].sub_core_grids = Grid::rectangle(chip.grid_y + 1, chip.grid_x + 1);
    return calls;
}

// Calls that the runtime should refuse, for `sweep audit`.
std::vector<Vector> illegal_calls(const Vector& legal) {
    const UnaryOp& op = *legal.op;
    std::vector<Vector> calls{legal};
    calls[0].output = OutputMode::kPreallocated;
    calls[0].output_shape = Shape{{kTileSide, 2 * kTileSide}};
    if (op.conversion == Conversion::kNone) {
        calls.emplace_back(legal).output_dtype = legal.dtype == DType::kFloat32 ? DType::kBfloat16 : DType::kFloat32;
    }
    for (const DType dtype : {DType::kBfloat16, DType::kFloat32, DType::kInt32}) {
        if (!op.takes(dtype)) {
            calls.emplace_back(legal).dtype = dtype;
        }
    }
    for (std::size_t slot = 0; slot < op.scalars.size(); ++slot) {
        const ScalarSpec& spec = op.scalars[slot];
        for (const double value : {std::round(spec.allowed.low) - 1, std::round(spec.allowed.high) + 1, 0.0}) {
            if (spec.kind == ScalarKind::kNumber && std::abs(value) < kLargestFloat && !spec.allows(value)) {
                calls.emplace_back(legal).params.at(slot) = value;
            }
        }
    }
    return calls;
}

// A combination that is dealt to an op with rules of its own may be lost as invalid. That is not asked of a
// release, because a new rule would then change the vectors of every op.
bool takes_every_form(const UnaryOp& op) {
    return op.conversion == Conversion::kNone && op.takes_output_tensor && op.takes_sub_core_grids &&
           !op.is_gradient() && !op.has_own_rules;
}

}  // namespace

Designs::Designs(std::vector<const UnaryOp*> ops, std::vector<DType> dtypes, const Chip& chip, std::uint64_t seed)
    : ops_(std::move(ops)), dtypes_(std::move(dtypes)), chip_(chip), seed_(seed) {
    std::ranges::sort(ops_, {}, &UnaryOp::name);
    std::ranges::sort(dtypes_);
}

std::vector<DType> Designs::dtypes_of(const UnaryOp& op) const {
    std::vector<DType> dtypes = dtypes_.empty() ? op.dtypes : dtypes_;
    std::ranges::sort(dtypes);
    return dtypes;
}

std::vector<const UnaryOp*> Designs::takers_of(const Forms& forms) const {
    const auto dtype = forms.get<DType>(Factor::kDtype);
    std::vector<const UnaryOp*> takers;
    // A gradient is made of several calls, so it costs most.
    for (const auto is_preferred :
         std::to_array<bool (*)(const UnaryOp&)>({takes_every_form, [](const UnaryOp& op) { return !op.is_gradient(); },
                                                  [](const UnaryOp&) { return true; }})) {
        std::ranges::copy_if(ops_, std::back_inserter(takers), [&](const UnaryOp* op) {
            return is_preferred(*op) && op->takes(dtype) && forms.suits(*op);
        });
        if (!takers.empty()) {
            return takers;
        }
    }
    // The user may have named a dtype that no op takes.
    std::ranges::copy_if(ops_, std::back_inserter(takers), [&](const UnaryOp* op) { return forms.suits(*op); });
    return takers;
}

std::vector<Vector> Designs::tensors_of(Design design, const Random& random) const {
    std::set<DType> taken;
    for (const UnaryOp* op : ops_) {
        std::ranges::copy(dtypes_of(*op), std::inserter(taken, taken.end()));
    }
    const std::vector<DType> dtypes(taken.begin(), taken.end());
    if (design != Design::kForms) {
        return design == Design::kPairs ? tensor_pairs(dtypes) : threshold_tensors(dtypes.front(), chip_);
    }
    const auto has_taker = [&](const Forms& forms) {
        const auto dtype = forms.get<DType>(Factor::kDtype);
        return std::ranges::any_of(
            ops_, [&](const UnaryOp* op) { return (op->takes(dtype) || !dtypes_.empty()) && forms.suits(*op); });
    };
    return cover_combinations(dtypes, has_taker, chip_, random);
}

Designs::Hands Designs::deal(Design design) const {
    Random random = Random(seed_).fork(static_cast<std::uint64_t>(design));
    Hands hands;
    std::size_t turn = seed_;
    for (Vector& tensor : tensors_of(design, random)) {
        std::vector<const UnaryOp*> able = takers_of(forms_of(tensor));
        if (!tensor.after.empty() && ops_.size() > 1) {
            std::erase_if(able, [&](const UnaryOp* op) { return !op->takes(tensor.after.front().dtype); });
        }
        if (able.empty()) {
            continue;
        }
        const UnaryOp& op = *able[turn++ % able.size()];
        Random alike = random;
        Vector& vector = hands[&op].emplace_back(with_op(std::move(tensor), op, random));
        for (Vector& earlier : vector.after) {
            earlier = with_op(earlier, op, alike);
        }
    }
    return hands;
}

std::vector<Vector> Designs::vectors_of(Design design, const UnaryOp& op) {
    const std::vector<DType> dtypes = dtypes_of(op);
    Random random(seed_);
    const Vector simple = with_op(small_call(dtypes.front()), op, random);
    std::vector<Vector> vectors;
    if (design == Design::kIllegal) {
        vectors = illegal_calls(simple);
        if (&op == ops_.front()) {
            std::ranges::move(illegal_forms(simple, chip_), std::back_inserter(vectors));
        }
        std::erase_if(vectors, [&](const Vector& call) { return !dtypes_.empty() && call.dtype != simple.dtype; });
    } else {
        if (!dealt_.contains(design)) {
            dealt_[design] = deal(design);
        }
        vectors = dealt_[design][&op];
    }
    if (design == Design::kPairs) {
        std::ranges::move(scalar_pair(simple), std::back_inserter(vectors));
    } else if (design == Design::kForms && ops_.size() > 1) {
        const std::pair key{dtypes, op.is_gradient()};
        if (!single_forms_.contains(key)) {
            single_forms_[key] = cover_single_forms(dtypes, op.is_gradient(), chip_, Random(seed_));
        }
        for (const Vector& tensor : single_forms_[key]) {
            if (forms_of(tensor).suits(op)) {
                vectors.push_back(with_op(tensor, op, random));
            }
        }
    }
    for (Vector& vector : vectors) {
        vector.seed = seed_;
    }
    return vectors;
}

}  // namespace sweep
