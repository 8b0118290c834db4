// Seeded draws that are the same with every compiler and standard library.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <utility>

namespace sweep {

// Both ends are inside it.
struct Bounds {
    std::int64_t least;
    std::int64_t most;

    bool contains(std::int64_t value) const { return value >= least && value <= most; }
};

// SplitMix64. Never draw twice within one expression's operands or one call's arguments: their order is unspecified.
class Random {
public:
    explicit Random(std::uint64_t seed) : state_(seed) {}

    // A stream of its own for each key, which leaves this one as it was.
    Random fork(std::uint64_t key) const { return Random(mix(mix(state_ + kStep) ^ key)); }

    std::uint64_t next() { return mix(state_ += kStep); }
    std::int64_t below(std::int64_t count) { return static_cast<std::int64_t>(next() >> 1U) % count; }
    std::int64_t between(std::int64_t least, std::int64_t most) { return least + below(most - least + 1); }
    bool one_in(std::int64_t count) { return below(count) == 0; }

    // Leans toward the least, and gives the most often enough to be met in a few dozen draws.
    std::int64_t mostly_small(Bounds bounds) {
        if (one_in(12)) {
            return bounds.most;
        }
        const std::int64_t first = between(bounds.least, bounds.most);
        return std::min(first, between(bounds.least, bounds.most));
    }

    // Each divisor is as likely as another.
    std::int64_t divisor_of(std::int64_t value) {
        std::int64_t divisor = 1;
        for (std::int64_t prime = 2; prime * prime <= value; ++prime) {
            std::int64_t power = 0;
            for (; value % prime == 0; value /= prime) {
                ++power;
            }
            for (power = power > 0 ? between(0, power) : 0; power > 0; --power) {
                divisor *= prime;
            }
        }
        return one_in(2) ? divisor : divisor * value;
    }

    template <typename Items>
    auto pick(const Items& items) {
        return items[below(std::ssize(items))];
    }

    template <typename Items>
    void shuffle(Items& items) {
        for (std::int64_t left = std::ssize(items); left > 1; --left) {
            std::swap(items[left - 1], items[below(left)]);
        }
    }

private:
    static constexpr std::uint64_t kStep = 0x9E3779B97F4A7C15;

    static std::uint64_t mix(std::uint64_t bits) {
        bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9;
        bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EB;
        return bits ^ (bits >> 31U);
    }

    std::uint64_t state_;
};

}  // namespace sweep
