// A covering-array library does not fit: whether a row is legal shows only when a tensor is drawn for it, and a row
// with a rare form counts for less than it holds.
#include "sweeps/suites/covering.h"

#include <algorithm>
#include <queue>

namespace sweep {
namespace {

// Every choice with at most so many rare forms, built up a factor at a time.
std::vector<Forms> possible_forms(const std::vector<DType>& dtypes, int most_rare) {
    std::vector<Forms> all{Forms{}};
    for (std::size_t index = 0; index < kFactorCount; ++index) {
        const auto factor = static_cast<Factor>(index);
        std::vector<Forms> longer;
        for (const Forms& start : all) {
            for (std::size_t level = 0; level < factors().at(index).levels.size(); ++level) {
                const Forms forms = start.with(factor, level);
                // The factors after the orientation are at their plainest, which contradicts nothing.
                if ((factor != Factor::kDtype || std::ranges::count(dtypes, static_cast<DType>(level)) > 0) &&
                    !factors().at(index).is_solitary(level) && (factor < Factor::kOrder || may_go_together(forms)) &&
                    forms.rare_count() <= most_rare) {
                    longer.push_back(forms);
                }
            }
        }
        all = std::move(longer);
    }
    return all;
}

// Takes the choice that adds most, again and again. A gain only falls, so a stale one is an upper bound.
void cover_greedily(std::vector<Forms> choices, const Chip& chip, Random& random, std::vector<Vector>& design) {
    random.shuffle(choices);
    std::vector<std::vector<Combination>> combinations;
    std::priority_queue<std::pair<std::int64_t, std::size_t>> by_gain;
    for (const Forms& forms : choices) {
        by_gain.emplace(std::ssize(combinations.emplace_back(combinations_of(forms))), by_gain.size());
    }
    // Three codes of a byte each.
    std::vector<bool> met(std::size_t{1} << 24U);
    while (!by_gain.empty()) {
        const auto [bound, index] = by_gain.top();
        by_gain.pop();
        const std::int64_t gain =
            std::ranges::count_if(combinations[index], [&](Combination one) { return !met[one]; });
        if (gain > 0 && gain < bound) {
            by_gain.emplace(gain, index);
        } else if (std::optional<Vector> vector = gain > 0 ? draw_vector(choices[index], chip, random) : std::nullopt) {
            design.push_back(std::move(*vector));
            for (const Combination one : combinations[index]) {
                met[one] = true;
            }
        }
    }
}

// Two rare forms stand among the plainest others that they allow, so that nothing else can fail in their place.
std::vector<Forms> plainest_with_two_rare(const std::vector<DType>& dtypes) {
    const DType usual = dtypes.front();
    std::vector<std::pair<Factor, std::size_t>> rare;
    for (std::size_t factor = 0; factor < kFactorCount; ++factor) {
        for (std::size_t level = 0; level < factors().at(factor).levels.size(); ++level) {
            const bool is_dtype = static_cast<Factor>(factor) == Factor::kDtype;
            if (factors().at(factor).is_rare(level) && !factors().at(factor).is_solitary(level) &&
                (!is_dtype || std::ranges::count(dtypes, static_cast<DType>(level)) > 0)) {
                rare.emplace_back(static_cast<Factor>(factor), level);
            }
        }
    }
    std::vector<Forms> choices;
    for (const auto& [first, first_level] : rare) {
        for (const auto& [second, second_level] : rare) {
            if (first >= second) {
                continue;
            }
            Forms forms = Forms{}.with(Factor::kDtype, usual).with(Factor::kOrder, Order::kRowMajor);
            forms = forms.with(Factor::kInput, Place::kHeight).with(first, first_level).with(second, second_level);
            if (first != Factor::kOutput && second != Factor::kOutput) {
                forms = forms.with(Factor::kOutput, forms.get(Factor::kInput));
            } else if (forms.get<Destination>(Factor::kDestination) == Destination::kInPlace) {
                continue;  // Its input is in the output's place, and has this pair.
            }
            const bool same = forms.get(Factor::kInput) == forms.get(Factor::kOutput);
            choices.push_back(forms.with(Factor::kRelation, same ? Relation::kSame : Relation::kOtherShards));
        }
    }
    return choices;
}

}  // namespace

std::vector<Vector> cover_combinations(const std::vector<DType>& dtypes,
                                       const std::function<bool(const Forms&)>& has_taker, const Chip& chip,
                                       Random random) {
    std::vector<Forms> choices = possible_forms(dtypes, 1);
    std::ranges::copy(plainest_with_two_rare(dtypes), std::back_inserter(choices));
    std::erase_if(choices, std::not_fn(has_taker));
    std::vector<Vector> design;
    cover_greedily(std::move(choices), chip, random, design);
    return design;
}

std::vector<Vector> cover_single_forms(const std::vector<DType>& dtypes, bool few, const Chip& chip,
                                       const Random& random) {
    const Forms plain = Forms{}.with(Factor::kDtype, dtypes.front());
    const auto between = [&](Place input, Place output, Relation relation, Order order = Order::kRowMajor) {
        return plain.with(Factor::kInput, input)
            .with(Factor::kOutput, output)
            .with(Factor::kRelation, relation)
            .with(Factor::kOrder, order);
    };
    const Forms sharded = between(Place::kHeight, Place::kHeight, Relation::kSame);
    std::vector<Forms> choices{
        between(Place::kDram, Place::kL1, Relation::kMoved, Order::kNone),
        between(Place::kL1, Place::kDram, Relation::kMoved, Order::kNone).with(Factor::kLayout, Layout::kRowMajor),
        between(Place::kHeight, Place::kWidth, Relation::kOtherShards),
        // Some ops go their own way when nothing else says where the output lies.
        between(Place::kBlock, Place::kDram, Relation::kMoved),
        plain.with(Factor::kOwnPadding, true).with(Factor::kPadded, true),
        plain.with(Factor::kFused, Fusion::kOutput),
        plain.with(Factor::kFused, Fusion::kInput),
        between(Place::kDram, Place::kHeight, Relation::kMoved).with(Factor::kGradMemory, true),
        sharded.with(Factor::kDestination, Destination::kPreallocated),
    };
    for (const DType dtype : dtypes) {
        choices.push_back(sharded.with(Factor::kDtype, dtype).with(Factor::kPadded, true));
    }
    if (!few) {
        choices.insert(choices.end(), {
                                          between(Place::kWidth, Place::kBlock, Relation::kOtherGrid, Order::kColMajor)
                                              .with(Factor::kUneven, true),
                                          between(Place::kBlock, Place::kHeight, Relation::kOtherOrientation),
                                          between(Place::kNd, Place::kNd, Relation::kSame),
                                          between(Place::kDramShards, Place::kDramShards, Relation::kSame),
                                          sharded.with(Factor::kDestination, Destination::kInPlace),
                                          sharded.with(Factor::kDestination, Destination::kOtherDtype),
                                          sharded.with(Factor::kSmallTile, true),
                                          sharded.with(Factor::kSubCores, SubCores::kCovering),
                                          sharded.with(Factor::kSubCores, SubCores::kPartial),
                                          sharded.with(Factor::kIrregularGrid, true),
                                      });
    }
    std::vector<Vector> design;
    for (const Forms& forms : choices) {
        Random own = random;
        for (std::size_t factor = 0; const std::uint8_t level : forms.levels) {
            // A new factor leaves the draws of the others alone.
            own = factor <= static_cast<std::size_t>(Factor::kIrregularGrid) || level != 0 ? own.fork(level) : own;
            ++factor;
        }
        if (std::optional<Vector> vector = draw_vector(forms, chip, own)) {
            design.push_back(std::move(*vector));
        }
    }
    return design;
}

}  // namespace sweep
