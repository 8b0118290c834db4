// Reading the JSON that users write: limits, and errors that name the cause. Everything here throws InputError.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <string_view>
#include "shard_spec/names.h"

namespace sweep {

using Json = nlohmann::json;

constexpr int kMaxJsonDepth = 32;
constexpr std::size_t kMaxLineBytes = std::size_t{1} << 20;

// Also refuses nesting past kMaxJsonDepth, and a key that an object has twice. Python's NaN, Infinity and -Infinity are
// read as those numbers, which as_number and as_integer refuse.
Json parse_json(std::string_view text);

std::string read_file(const std::filesystem::path& path, std::size_t max_bytes);

// Calls `take` with the file's JSON, and puts the file's name before any InputError.
void read_json_file(const std::filesystem::path& path, std::size_t max_bytes,
                    const std::function<void(const Json&)>& take);

// Calls `take` with each line that is not blank, and puts "FILE:LINE: " before any InputError.
void read_json_lines(const std::filesystem::path& path, const std::function<void(const Json&)>& take);

// On one line. Bytes that are not UTF-8 become U+FFFD.
std::string dump_json(const Json& value);

bool is_non_finite(const Json& value);

// `what` names the value in the message.
void expect_keys(const Json& object, std::string_view what, std::span<const std::string_view> allowed);
inline void expect_keys(const Json& object, std::string_view what, std::initializer_list<std::string_view> allowed) {
    expect_keys(object, what, std::span(allowed));
}
const Json& required_key(const Json& object, std::string_view what, const char* key);
const Json* optional_key(const Json& object, const char* key);  // Null if it is missing, or JSON's null.
const Json& as_array(const Json& value, std::string_view what);
const std::string& as_text(const Json& value, std::string_view what);
bool as_flag(const Json& value, std::string_view what);
double as_number(const Json& value, std::string_view what);
std::int64_t as_integer(const Json& value, std::string_view what, std::int64_t least, std::int64_t most);

template <typename Enum>
Enum parse_enum(const Json& json, std::string_view what) {
    return parse_name<Enum>(what, as_text(json, what));
}

}  // namespace sweep
