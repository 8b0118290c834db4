// Which value of a JSON file an error is about, so that the message can give its line.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "shard_spec/error.h"
#include "sweeps/json/json_input.h"

namespace sweep {

// `read_json_file` puts the line of `value` after the file's name.
struct JsonValueError : InputError {
    JsonValueError(const Json* cause, const std::string& message) : InputError(message), value(cause) {}

    // Only compared, never followed: it may have been a copy that is gone.
    const Json* value;
};

// Blames `value` for any InputError of `read` that blames no part of it, and puts `prefix` before the message.
template <typename Read>
void blaming(const Json& value, const std::string& prefix, const Read& read) {
    try {
        read();
    } catch (const JsonValueError& error) {
        throw JsonValueError(error.value, prefix + error.what());
    } catch (const InputError& error) {
        throw JsonValueError(&value, prefix + error.what());
    }
}

}  // namespace sweep
