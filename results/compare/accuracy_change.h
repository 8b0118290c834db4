// Whether one vector's accuracy got better or worse between two results, and for which inputs.
#pragma once

#include "kernels/judge/accuracy.h"
#include "results/store/result.h"

namespace sweep {

// Neighbouring bands of inputs that moved the same way. The errors, the mean too, are those of the worst band.
struct ChangedRange {
    ErrorBand before{};
    ErrorBand after{};
};

// A move in one direction.
struct AccuracyChange {
    // One line, with the figures. Empty if nothing moved this way.
    std::string words{};
    // The greatest change first. Empty unless both results have bands.
    std::vector<ChangedRange> ranges{};
};

// Both may hold, for different inputs.
struct AccuracyChanges {
    AccuracyChange loss{};
    AccuracyChange gain{};
};

AccuracyChanges compare_accuracy(const Result& before, const Result& after);

}  // namespace sweep
