// The rules about a tensor alone: what the runtime refuses to place, and what we choose to skip.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "shard_spec/placement.h"

namespace sweep {

struct TensorRule {
    std::string_view name;
    // The reason, with its numbers, if the placement breaks the rule.
    std::optional<std::string> (*check)(const Placement&, const Chip&);
};

// Each list is in the order that it is tried.
std::span<const TensorRule> tensor_runtime_rules();
std::span<const TensorRule> tensor_policy_rules();

// Whether the placement breaks no rule of either list.
bool meets_tensor_rules(const Placement& placement, const Chip& chip);

}  // namespace sweep
