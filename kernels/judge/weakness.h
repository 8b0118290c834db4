// Whether a vector's data could have shown a fault.
#pragma once

#include "kernels/judge/expected.h"

namespace sweep {

// The data is weak if one constant, or a copy of the input, would pass everywhere. An op that is itself a constant or
// a copy is excused from that test.
class Weakness {
public:
    Weakness() = default;
    explicit Weakness(const InputSpec& spec);

    // Later calls must bring the same elements, or more or fewer of them: each is looked at once.
    bool holds(const Expected& expected);

private:
    static constexpr std::int64_t kNever = std::numeric_limits<std::int64_t>::max();

    Tolerance tolerance_{};
    std::int64_t seen_ = 0;
    // The constants that would pass so far.
    Interval constants_{};
    // How many elements it takes to judge one, and to show up a constant and a copy.
    std::int64_t judged_after_ = kNever;
    std::int64_t constant_fails_after_ = kNever;
    std::int64_t copy_fails_after_ = kNever;
};

}  // namespace sweep
