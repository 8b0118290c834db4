// An output as each element's distance from its reference. That is mostly 0 or 1, and so compresses far better than the
// values. Two outputs can then be compared input by input, with no reference at hand.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/judge/expected.h"

namespace sweep {

// `judged` is the reference with the other right answers that this output took, and `reference` the one without.
std::string encode_residuals(const Expected& reference, const Expected& judged, const HostTensor& got,
                             const Tolerance& tolerance);

// The indices of elements, in rising order.
struct ResidualChanges {
    std::vector<std::int64_t> better{};
    std::vector<std::int64_t> worse{};
    // Those of `worse` that are now outside the tolerance.
    std::vector<std::int64_t> outside{};
};

// Empty unless both are residuals from one reference.
std::optional<ResidualChanges> compare_residuals(std::string_view before, std::string_view after);

}  // namespace sweep
