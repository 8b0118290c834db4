// When a figure has clearly grown.
#pragma once

#include <optional>

namespace sweep {

// It takes both a factor and a step.
struct Growth {
    double factor;
    double step;

    bool is_met(std::optional<double> before, std::optional<double> after) const {
        return before && after && *after >= factor * *before && *after - *before >= step;
    }
};

}  // namespace sweep
