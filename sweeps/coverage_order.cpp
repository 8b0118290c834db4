#include "sweeps/coverage_order.h"

#include <algorithm>
#include <bit>
#include <deque>
#include <map>
#include <numeric>

#include "shard_spec/random.h"
#include "sweeps/facts.h"

namespace sweep {
namespace {

// A fact with more values than this, such as the shape, names a vector and not a kind of vector.
constexpr std::size_t kMostValues = 128;
// Each place in the order goes to the best of a window of candidates. The first places matter most, and see the most.
constexpr std::size_t kWidestWindow = 4096;
constexpr std::size_t kNarrowestWindow = 64;

// Counts fall into the classes 0, 1, 2 to 4, 5 to 16, 17 to 64, and so on.
FactValue class_of(FactValue value, FactType type) {
    if (const auto* count = std::get_if<std::int64_t>(&value); count != nullptr && type == FactType::kCount) {
        const auto bits = static_cast<std::int64_t>(std::bit_width(static_cast<std::uint64_t>(*count - 1)));
        return *count <= 0 ? -1 : (bits + 1) / 2;
    }
    return value;
}

// Each vector as one level for each fact that varies. Levels are numbered across all facts.
class Levels {
public:
    explicit Levels(std::span<const Vector> vectors) {
        const std::span<const Fact> facts = vector_facts();
        std::vector<std::map<FactValue, std::uint8_t>> seen(facts.size());
        std::vector<std::uint8_t> codes(vectors.size() * facts.size());
        for (std::size_t i = 0; i < vectors.size(); ++i) {
            const FactSource source{vectors[i], vectors[i].input_placement(), vectors[i].output_placement()};
            for (std::size_t f = 0; f < facts.size(); ++f) {
                // A scalar's value means nothing without its op; `default_params` stands for it.
                const bool counts =
                    facts[f].type != FactType::kReal && facts[f].name != "params" && facts[f].name != "seed";
                if (counts && seen[f].size() <= kMostValues) {
                    const FactValue level = class_of(facts[f].value(source), facts[f].type);
                    codes[i * facts.size() + f] = seen[f].try_emplace(level, seen[f].size()).first->second;
                }
            }
        }
        std::vector<std::pair<std::size_t, std::size_t>> kept;  // A fact, and its first level.
        for (std::size_t f = 0; f < facts.size(); ++f) {
            if (seen[f].size() > 1 && seen[f].size() <= kMostValues && facts[f].name != "shape") {
                kept.emplace_back(f, count_);
                count_ += seen[f].size();
            }
        }
        width_ = kept.size();
        levels_.reserve(vectors.size() * width_);
        for (std::size_t i = 0; i < vectors.size(); ++i) {
            for (const auto& [fact, first] : kept) {
                levels_.push_back(static_cast<std::uint16_t>(first + codes[i * facts.size() + fact]));
            }
        }
    }

    std::size_t count() const { return count_; }
    std::span<const std::uint16_t> of(std::size_t vector) const { return {levels_.data() + vector * width_, width_}; }

private:
    std::size_t count_ = 0;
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
        for_each_word(vector, [&](std::uint64_t met, std::uint64_t own) {
            for (std::uint64_t fresh = own & ~met; fresh != 0; fresh &= fresh - 1) {
                ++gain;
            }
        });
        return gain;
    }

    void add(std::size_t vector) {
        for_each_word(vector, [](std::uint64_t& met, std::uint64_t own) { met |= own; });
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
                visit(met_[level * words_ + word], own_[word]);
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
    while (!waiting.empty()) {
        const std::size_t window = std::max(kNarrowestWindow, kWidestWindow / (1 + order.size() / 16));
        std::size_t best = 0;
        std::int64_t best_gain = 0;
        // A vector that adds nothing now never will, and leaves the queue.
        for (std::size_t left = std::min(window, waiting.size()); left > 0; --left) {
            const std::size_t candidate = waiting.front();
            waiting.pop_front();
            if (const std::int64_t gain = met.gain(candidate); gain > 0) {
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
