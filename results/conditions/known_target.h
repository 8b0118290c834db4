// The chip and release for which a file of known issues holds.
#pragma once

#include <string>

#include "sweeps/json/json_input.h"

namespace sweep {

// What is empty allows any.
struct KnownTarget {
    std::string arch{};
    // "0.81.1", or "0.81" for all of its patches.
    std::string runtime{};

    // A source build counts as the release whose rules it gets.
    bool includes(std::string_view run_arch, std::string_view run_runtime) const;
    // "wormhole 0.81.1"
    std::string describe() const;
};

// The `target` of a file's JSON. Throws InputError.
KnownTarget parse_known_target(const Json& file);

}  // namespace sweep
