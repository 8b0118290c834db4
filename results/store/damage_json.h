// Damage as it is stored in a result: {"pattern", "words", "cores": [[x, y]], "classes", "intervals": [[low, high]]}.
#pragma once

#include <optional>
#include <string>

#include "kernels/judge/damage.h"

namespace sweep {

// Damage::pattern for an output that is not the one asked for, a write to a guard, and a write to the input.
constexpr std::string_view kMismatchPattern = "wrong-config";
constexpr std::string_view kTrespassPattern = "out-of-bounds";
constexpr std::string_view kInputChangedPattern = "input-changed";

// Whether the pattern is one of those three, which are about more than the output's values.
inline bool is_beyond_values(std::string_view pattern) {
    return pattern == kMismatchPattern || pattern == kTrespassPattern || pattern == kInputChangedPattern;
}

std::string damage_json(const Damage& damage);

// Empty for an empty text, or one that is not in this form, as an import may bring.
std::optional<Damage> parse_damage(std::string_view text);

// What a file of known issues may call the damage: its pattern, or "none". Where the input came back unchanged the
// pattern only says where, which varies with the shape, so "unchanged" follows it.
std::vector<std::string> damage_names(const std::optional<Damage>& damage);

// The normal inputs that a result shows to be wrong: its damage's intervals, and the input of its worst element.
std::vector<Interval> wrong_inputs(const std::optional<Damage>& damage, std::string_view worst);

}  // namespace sweep
