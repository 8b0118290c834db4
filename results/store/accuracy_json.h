// A result's accuracy, as it is stored.
#pragma once

#include <string>

#include <string_view>
#include "kernels/judge/accuracy.h"

namespace sweep {

// `mean_ulp_error`, `worst_input`, `correctly_rounded`; `holds`, which is [low, high]; `lost_inputs` and
// `wrong_outside_domain`, which are lists of those; and `bands`, each [low, high, largest and mean ULP error, lost];
// and `unrounded` if that is true.
std::string accuracy_json(const Accuracy& accuracy);

// Empty for an empty text, or one that is not in this form, as an import may bring.
std::optional<Accuracy> parse_accuracy(std::string_view text);

// For Result::error_curve.
std::string error_curve_json(const std::vector<ErrorBand>& bands);
// What is not in its form is left out.
std::vector<ErrorBand> parse_error_curve(std::string_view text);

}  // namespace sweep
