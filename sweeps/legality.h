// Whether a vector may run: the rules about tensors, and those about ops.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sweeps/vector.h"

namespace sweep {

// The TT-NN release that the rules were recorded from, and that the model predicts.
constexpr std::string_view kRecordedRuntime = "0.59.0";

enum class RuleKind : std::uint8_t { kRuntime, kPolicy };
template <>
inline constexpr auto kNames<RuleKind> = std::to_array<std::string_view>({"runtime", "policy"});

struct Rejection {
    std::string_view rule;
    RuleKind kind;
    std::string reason;
};

struct RuleBook {
    const Chip* chip = chips().data();
    // A version that does not start with two numbers counts as the newest.
    std::string runtime{kRecordedRuntime};
    // The names of rules that are switched off.
    std::set<std::string, std::less<>> allowed{};

    // The first rule that the vector breaks. Runtime rules come before policy rules.
    std::optional<Rejection> check(const Vector& vector) const;
};

std::vector<std::string_view> rule_names();

}  // namespace sweep
