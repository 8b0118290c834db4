// The known faults that a call meets, for `explain`.
#pragma once

#include <string>
#include <vector>

#include "results/conditions/known_faults.h"
#include "sweeps/json/json_input.h"

namespace sweep {

std::string format_known_faults(const std::vector<KnownFault>& faults);

// The keys `known`, `maybe_known` and `avoid`.
Json known_faults_json(const std::vector<KnownFault>& faults);

}  // namespace sweep
