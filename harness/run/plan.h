// The vectors of a run, kept small enough that a million fit in memory.
#pragma once

#include <deque>

#include "harness/devices/wire.h"
#include "results/store/store.h"

namespace sweep {

struct Task {
    VectorId id;
    std::string encoded;
    // Known once the vector is stored.
    VectorKey key = 0;

    Vector vector() const { return decode<Vector>(encoded); }
};

// A deque, since the rest of a run points into it.
using Plan = std::deque<Task>;

}  // namespace sweep
