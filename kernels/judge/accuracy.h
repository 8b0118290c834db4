// How accurate an output is, and for which inputs.
#pragma once

#include <optional>
#include <vector>

#include "kernels/judge/expected.h"

namespace sweep {

// The errors over one sign and power of two of the normal inputs.
struct ErrorBand {
    Interval inputs{kInfinity, -kInfinity};
    double max_abs_error = 0;
    double max_ulp_error = 0;
    double mean_ulp_error = 0;
    std::int64_t wrong = 0;
    std::int64_t lost = 0;
};

struct Accuracy {
    // The errors are against the true value, and not against the nearest float32 to it.
    bool is_unrounded = false;
    // These four are over the elements that count in Result::max_ulp_error, and empty if there is none. The first is
    // stored there.
    std::optional<double> max_ulp_error{};
    std::optional<double> mean_ulp_error{};
    std::optional<double> worst_input{};
    std::optional<double> correctly_rounded{};
    // Stretches of inputs, in rising order. Those of a long list are joined across their narrowest gaps.
    std::vector<Interval> lost_inputs{};
    // Where the answer is wrong outside the documented domain, though the function has one.
    std::vector<Interval> wrong_outside_domain{};
    // The longest stretch of normal inputs that are all within the limit, in the documented domain or not.
    std::optional<Interval> holds{};
    // In rising order of input, within the documented domain.
    std::vector<ErrorBand> bands{};
};

// For a float dtype. `expected` judges every input, also outside `domain`.
Accuracy measure_accuracy(const Expected& expected, const HostTensor& got, const Tolerance& tolerance, Interval domain);

}  // namespace sweep
