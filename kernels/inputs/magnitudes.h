// Inputs that step through a dtype's whole range.
#pragma once

#include <vector>

#include "kernels/inputs/stimulus.h"

namespace sweep {

// Of every 81,920 floats, the first 65,536 have each pattern of upper bits, and so every sign and exponent. The rest
// crowd around the op's knees and roots, and where its result overflows, underflows or stops being defined.
class FloatMagnitudes {
public:
    static constexpr std::int64_t kPatterns = 65536;
    static constexpr std::int64_t kPeriod = kPatterns + 16384;

    FloatMagnitudes(const InputSpec& spec, std::uint64_t key);
    float at(std::int64_t index) const;

private:
    std::uint64_t key_;
    std::vector<float> landmarks_;
};

// First every power of two with its neighbours, in both signs, which takes in the limits. Then random values of every
// length.
std::int32_t integer_magnitude(std::uint64_t key, std::int64_t index);

}  // namespace sweep
