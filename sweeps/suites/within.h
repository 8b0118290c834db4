// Saying where in a file an error is.
#pragma once

#include <string>

#include "shard_spec/error.h"

namespace sweep {

// Puts the place before any InputError.
template <typename Action>
void within(const std::string& place, Action action) {
    try {
        action();
    } catch (const InputError& error) {
        throw InputError(place + ": " + error.what());
    }
}

}  // namespace sweep
