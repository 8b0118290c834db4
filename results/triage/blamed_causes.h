// The causes of failures that a plain tensor shares: a platform's traits, and each op's own faults.
#pragma once

#include "results/triage/causes.h"

namespace sweep::mining {

// Every failing example is blamed on the op or the platform. Each that is blamed on the op gets a cause.
std::vector<Cause> find_blamed_causes(const FactTable& table, const std::map<Row, Failure>& failures,
                                      const Examples& examples);

// Its stimulus is there to find the inputs that an op gets wrong, so the tensor's shape is beside the point.
inline bool tries_values(const Stimulus& stimulus) {
    return stimulus.covers_dtype() || stimulus.mixes_special_values();
}

}  // namespace sweep::mining
