#include "sweeps/suites/coverage_order.h"

#include <algorithm>
#include <bit>
#include <deque>
#include <functional>
#include <limits>
#include <map>
#include <numeric>

#include "shard_spec/random.h"
#include "sweeps/vector/facts.h"

namespace sweep {
namespace {

// A fact with more values than this names a vector and not a kind of vector.
constexpr std::size_t kMostValues = 250;
// Each place in the order goes to the best of a window of candidates. The first places matter most, and see the most.
constexpr std::size_t kWidestWindow = 4096;
constexpr std::size_t kNarrowestWindow = 64;

// A name or a flag picks a code path in the runtime. Counts are many, and mostly grow together, so that at equal weight
// they would crowd the others out of the first places.
constexpr std::int64_t kPathWeight = 16;
// A level weighs less in proportion if fewer than one vector in so many has it, or the rare forms would come first.
constexpr std::int64_t kRareLevel = 20;

// Counts fall into the classes 0, 1, 2 to 4, 5 to 16, 17 to 64, and so on.
FactValue class_of(FactValue value) {
    if (const auto* count = std::get_if<std::int64_t>(&value)) {
        const auto bits = static_cast<std::int64_t>(std::bit_width(static_cast<std::uint64_t>(*count - 1)));
        return *count <= 0 ? -1 : (bits + 1) / 2;
    }
    return value;
}

// One way to sort vectors into kinds.
struct Aspect {
    std::function<FactValue(const FactSource&)> kind_of;
    std::int64_t weight = kPathWeight;
};

std::vector<Aspect> aspects() {
    // Whether a side ends inside a tile's face, which no class of its size tells.
    const auto is_ragged = [](std::int64_t side) { return std::int64_t{side % kBlockElements != 0 ? 1 : 0}; };
    std::vector<Aspect> all{{[=](const FactSource& source) { return is_ragged(source.vector.shape.height()); }},
                            {[=](const FactSource& source) { return is_ragged(source.vector.shape.width()); }}};
    // The first three single out a vector. The others repeat what other facts say, which would then weigh double.
    constexpr auto kLeftOut =
        std::to_array<std::string_view>({"params", "seed", "shape", "binary", "block_float", "extra_padding"});
    for (const Fact& fact : vector_facts()) {
        // A scalar's value means nothing without its op; `default_params` stands for it.
        if (fact.type == FactType::kReal || std::ranges::count(kLeftOut, fact.name) > 0) {
            continue;
        }
        if (fact.type == FactType::kCount && fact.name != "rank") {
            all.push_back({[&fact](const FactSource& source) { return class_of(fact.of(source)); }, 1});
        } else {
            all.push_back({[&fact](const FactSource& source) { return fact.of(source); }});
        }
    }
    return all;
}

// Each vector as one level for each aspect that varies. Levels are numbered across all aspects.
class Levels {
public:
    explicit Levels(std::span<const Vector> vectors) {
        const std::vector<Aspect> all = aspects();
        std::vector<std::map<FactValue, std::uint8_t>> seen(all.size());
        std::vector<std::uint8_t> codes(vectors.size() * all.size());
        for (std::size_t i = 0; i < vectors.size(); ++i) {
            const FactSource source{vectors[i], vectors[i].input_placement(), vectors[i].output_placement()};
            for (std::size_t a = 0; a < all.size(); ++a) {
                if (seen[a].size() <= kMostValues) {
                    codes[i * all.size() + a] =
                        seen[a].try_emplace(all[a].kind_of(source), seen[a].size()).first->second;
                }
            }
        }
        std::vector<std::pair<std::size_t, std::size_t>> kept;  // An aspect, and its first level.
        for (std::size_t a = 0; a < all.size(); ++a) {
            if (const std::size_t kinds = seen[a].size(); kinds > 1 && kinds <= kMostValues) {
                kept.emplace_back(a, weights_.size());
                // An aspect's weight is shared among its levels.
                weights_.insert(weights_.end(), kinds, all[a].weight * static_cast<std::int64_t>(kMostValues / kinds));
            }
        }
        width_ = kept.size();
        levels_.reserve(vectors.size() * width_);
        for (std::size_t i = 0; i < vectors.size(); ++i) {
            for (const auto& [aspect, first] : kept) {
                levels_.push_back(static_cast<std::uint16_t>(first + codes[i * all.size() + aspect]));
            }
        }
        discount_rare_levels(std::ssize(vectors) / kRareLevel + 1);
    }

    std::size_t count() const { return weights_.size(); }
    std::int64_t weight(std::size_t level) const { return weights_[level]; }
    std::span<const std::uint16_t> of(std::size_t vector) const { return {levels_.data() + vector * width_, width_}; }

private:
    void discount_rare_levels(std::int64_t usual) {
        std::vector<std::int64_t> counts(weights_.size());
        for (const std::size_t level : levels_) {
            ++counts[level];
        }
        for (std::size_t level = 0; std::int64_t & weight : weights_) {
            weight = std::max<std::int64_t>(1, weight * std::min(counts[level++], usual) / usual);
        }
    }

    std::vector<std::int64_t> weights_;
    std::size_t width_ = 0;
    std::vector<std::uint16_t> levels_;
};

// For each level, a bit for each level that it has been met with, itself among them.
class MetPairs {
public:
    explicit MetPairs(const Levels& levels)
        : levels_(levels), words_(levels.count() / 64 + 1), met_(levels.count() * words_), own_(words_) {}

    // Each pair of two levels counts twice, once from either side.
    std::int64_t gain(std::size_t vector) {
        std::int64_t gain = 0;
        for_each_word(vector, [&](std::size_t level, std::size_t word, std::uint64_t met) {
            for (std::uint64_t fresh = own_[word] & ~met; fresh != 0; fresh &= fresh - 1) {
                gain += levels_.weight(level) * levels_.weight(word * 64 + std::countr_zero(fresh));
            }
        });
        return gain;
    }

    void add(std::size_t vector) {
        for_each_word(vector, [&](std::size_t /*level*/, std::size_t word, std::uint64_t& met) { met |= own_[word]; });
    }

    std::int64_t count() const {
        std::int64_t bits = 0;
        for (const std::uint64_t word : met_) {
            bits += std::popcount(word);
        }
        for (std::size_t level = 0; level < levels_.count(); ++level) {
            bits -= static_cast<std::int64_t>(met_[level * words_ + level / 64] >> (level % 64) & 1U);
        }
        return bits / 2;
    }

private:
    template <typename Visit>
    void for_each_word(std::size_t vector, Visit visit) {
        std::ranges::fill(own_, 0);
        for (const std::size_t level : levels_.of(vector)) {
            own_[level / 64] |= std::uint64_t{1} << (level % 64);
        }
        for (const std::size_t level : levels_.of(vector)) {
            for (std::size_t word = 0; word < words_; ++word) {
                visit(level, word, met_[level * words_ + word]);
            }
        }
    }

    const Levels& levels_;
    std::size_t words_;
    std::vector<std::uint64_t> met_;
    std::vector<std::uint64_t> own_;
};

}  // namespace

std::vector<std::size_t> coverage_order(std::span<const Vector> vectors, std::uint64_t seed) {
    std::vector<std::size_t> shuffled(vectors.size());
    std::iota(shuffled.begin(), shuffled.end(), 0);
    Random(seed).shuffle(shuffled);
    std::deque<std::size_t> waiting(shuffled.begin(), shuffled.end());

    const Levels levels(vectors);
    MetPairs met(levels);
    std::vector<std::size_t> order;
    std::vector<bool> placed(vectors.size());
    // Gains only fall, so a candidate whose last gain would not win needs no new one.
    std::vector<std::int64_t> gains(vectors.size(), std::numeric_limits<std::int64_t>::max());
    while (!waiting.empty()) {
        const std::size_t window = std::max(kNarrowestWindow, kWidestWindow / (1 + order.size() / 16));
        std::size_t best = 0;
        std::int64_t best_gain = 0;
        // A vector that adds nothing now never will, and leaves the queue.
        for (std::size_t left = std::min(window, waiting.size()); left > 0; --left) {
            const std::size_t candidate = waiting.front();
            waiting.pop_front();
            std::int64_t& gain = gains[candidate];
            if (gain > best_gain) {
                gain = met.gain(candidate);
            }
            if (gain > 0) {
                waiting.push_back(candidate);
                best = gain > best_gain ? candidate : best;
                best_gain = std::max(gain, best_gain);
            }
        }
        if (best_gain > 0) {
            met.add(best);
            order.push_back(best);
            placed[best] = true;
        }
    }
    std::ranges::copy_if(shuffled, std::back_inserter(order), [&](std::size_t index) { return !placed[index]; });
    return order;
}

PairCoverage pair_coverage(std::span<const Vector> all, const std::vector<bool>& ran) {
    const Levels levels(all);
    MetPairs possible(levels);
    MetPairs met(levels);
    for (std::size_t i = 0; i < all.size(); ++i) {
        possible.add(i);
        if (ran.at(i)) {
            met.add(i);
        }
    }
    return {met.count(), possible.count()};
}

}  // namespace sweep
