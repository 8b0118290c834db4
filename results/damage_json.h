// Damage as it is stored in a result: {"pattern", "words", "cores": [[x, y]], "classes", "intervals": [[low, high]]}.
#pragma once

#include <optional>
#include <string>

#include "kernels/damage.h"

namespace sweep {

std::string damage_json(const Damage& damage);

// Empty for an empty text, or one that is not in this form, as an import may bring.
std::optional<Damage> parse_damage(std::string_view text);

}  // namespace sweep
