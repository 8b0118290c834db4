// The rules about a tensor alone: what the runtime refuses to place, and what we choose to skip.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "shard_spec/placement.h"

namespace sweep {

// What a release lets a tensor do on a chip. Vectors are drawn for the defaults, whichever release runs them.
struct TensorLimits {
    Chip chip;
    // What the runtime keeps of each core's L1.
    std::int64_t reserved_l1_bytes = 97'248;
    // A ROW_MAJOR HEIGHT shard may be wider than its tensor.
    bool wide_row_major_shards = true;
    // A shard's row need not be a multiple of 4 bytes.
    bool odd_row_bytes = true;

    std::int64_t usable_l1_bytes() const { return chip.l1_bytes - reserved_l1_bytes; }
};

struct TensorRule {
    std::string_view name;
    // The reason, with its numbers, if the placement breaks the rule.
    std::optional<std::string> (*check)(const Placement&, const TensorLimits&);
};

// Each list is in the order that it is tried.
std::span<const TensorRule> tensor_runtime_rules();
std::span<const TensorRule> tensor_policy_rules();

// Whether the placement breaks no rule of either list, under the default limits.
bool meets_tensor_rules(const Placement& placement, const Chip& chip);

}  // namespace sweep
