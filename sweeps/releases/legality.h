// The rules that are code: those about tensors, and those about ops that hold in every release.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "shard_spec/rules.h"
#include "sweeps/vector/vector.h"

namespace sweep {

enum class RuleKind : std::uint8_t { kRuntime, kPolicy };
template <>
inline constexpr auto kNames<RuleKind> = std::to_array<std::string_view>({"runtime", "policy"});

struct Rejection {
    std::string_view rule;
    RuleKind kind;
    std::string reason;
};

// The names of rules that are switched off.
using AllowedRules = std::set<std::string, std::less<>>;

// The first rule that the vector breaks. Runtime rules come before policy rules. `release_rules` is asked in its turn,
// if the vector has an op.
std::optional<Rejection> first_broken_rule(const Vector& vector, const TensorLimits& limits,
                                           const AllowedRules& allowed = {},
                                           const std::function<std::optional<Rejection>()>& release_rules = {});

// Of all releases.
std::vector<std::string_view> rule_names();

}  // namespace sweep
