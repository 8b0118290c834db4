// The time of one stage after another.
#pragma once

#include <chrono>
#include <cstdint>
#include <utility>

namespace sweep {

class Stopwatch {
public:
    // Since the last lap, or the start.
    std::int64_t lap_us() {
        const auto start = std::exchange(start_, std::chrono::steady_clock::now());
        return std::chrono::round<std::chrono::microseconds>(start_ - start).count();
    }

private:
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace sweep
