// The names that users type, and the error for one that is misspelt.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

namespace sweep {

// Specialised for each enum, in the order of its values.
template <typename Enum>
inline constexpr std::nullptr_t kNames{};

bool equal_ignoring_case(std::string_view left, std::string_view right);

// Users' text for a message: in quotes, cut short, with control characters escaped.
std::string quote(std::string_view text);

// Throws InputError: "unknown op 'hardswsh'; did you mean 'hardswish'?".
[[noreturn]] void throw_unknown(std::string_view what, std::string_view text, std::span<const std::string_view> known);

// Letter case is ignored. Throws as throw_unknown does.
std::size_t index_of_name(std::string_view what, std::string_view text, std::span<const std::string_view> known);

template <typename Enum>
constexpr std::string_view name_of(Enum value) {
    return kNames<Enum>[static_cast<std::size_t>(value)];
}

template <typename Enum>
Enum parse_name(std::string_view what, std::string_view text) {
    return static_cast<Enum>(index_of_name(what, text, kNames<Enum>));
}

}  // namespace sweep
