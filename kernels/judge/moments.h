// The sums behind Pearson's r.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>

namespace sweep {

// Both sides are taken from origins near their values, so that a constant side gives exactly no variance.
struct Moments {
    double count = 0;
    double got = 0;
    double want = 0;
    double got_squared = 0;
    double want_squared = 0;
    double product = 0;

    void add(double got_offset, double want_offset) {
        *this +=
            {1, got_offset, want_offset, got_offset * got_offset, want_offset * want_offset, got_offset * want_offset};
    }

    Moments& operator+=(const Moments& other) {
        count += other.count;
        got += other.got;
        want += other.want;
        got_squared += other.got_squared;
        want_squared += other.want_squared;
        product += other.product;
        return *this;
    }

    double got_spread() const { return got_squared - got * got / count; }
    double want_spread() const { return want_squared - want * want / count; }

    // Empty where a side is constant.
    std::optional<double> correlation() const {
        if (count < 2 || got_spread() <= 0 || want_spread() <= 0) {
            return std::nullopt;
        }
        return std::clamp((product - got * want / count) / std::sqrt(got_spread() * want_spread()), -1.0, 1.0);
    }
};

}  // namespace sweep
