// Which line of a JSON file an error is about. The parser keeps no positions, so the text is read again to find out.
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

// The line, from 1, where `value` starts. `root` was parsed from `text`. None if `value` is no part of it.
std::optional<std::int64_t> line_of(const Json* value, const Json& root, std::string_view text);

}  // namespace sweep
