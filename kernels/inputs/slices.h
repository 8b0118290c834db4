// All float32 values, in slices.
#pragma once

#include "kernels/inputs/stimulus.h"

namespace sweep {

// A slice has one value of every 4,096 neighbours, so each is an even sample, and no two share a value. The vector's
// seed is the slice's number.
constexpr std::int64_t kSlices = 4096;
constexpr std::int64_t kSliceElements = (std::int64_t{1} << 32) / kSlices;

// With a range, the slice is instead every value in that range, over and over.
float slice_value(const InputSpec& spec, std::int64_t index);

// A range of `count` neighbouring finite values, with `centre` as near its middle as may be.
Interval neighbours_of(float centre, std::int64_t count);

}  // namespace sweep
