#include "sweeps/json/json_input.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>
#include <system_error>
#include <vector>

#include "shard_spec/error.h"
#include "shard_spec/names.h"
#include "sweeps/json/json_parser.h"
#include "sweeps/json/json_place.h"

namespace sweep {
namespace {

std::ifstream open_file(const std::filesystem::path& path) {
    std::ifstream file(path, std::ios::binary);
    const int cause = file && std::filesystem::is_directory(path) ? EISDIR : errno;
    if (!file || std::filesystem::is_directory(path)) {
        throw InputError(fmt::format("cannot read {}: {}", path.string(), std::generic_category().message(cause)));
    }
    return file;
}

[[noreturn]] void throw_expected(const Json& value, std::string_view what, std::string_view expected) {
    const std::string given = is_non_finite(value) ? fmt::format("{}", value.get<double>()) : dump_json(value);
    throw JsonValueError(&value, fmt::format("{} must be {}, not {}", what, expected, quote(given)));
}

}  // namespace

std::string read_file(const std::filesystem::path& path, std::size_t max_bytes) {
    std::ifstream file = open_file(path);
    std::string text;
    std::vector<char> chunk(kMaxLineBytes);
    std::error_code not_a_plain_file;
    const bool known_too_large = std::filesystem::file_size(path, not_a_plain_file) > max_bytes && !not_a_plain_file;
    while (file && !known_too_large && text.size() <= max_bytes) {
        file.read(chunk.data(), static_cast<std::streamsize>(chunk.size()));
        text.append(chunk.data(), file.gcount());
    }
    if (known_too_large || text.size() > max_bytes) {
        throw InputError(fmt::format("{}: larger than the limit of {} bytes", path.string(), max_bytes));
    }
    return text;
}

void read_json_file(const std::filesystem::path& path, std::size_t max_bytes,
                    const std::function<void(const Json&)>& take) {
    const std::string text = read_file(path, max_bytes);
    Json root;
    JsonLines lines;
    try {
        parse_json_into(root, text, lines);
        take(root);
    } catch (const JsonValueError& error) {
        const auto line = lines.find(error.value);
        throw InputError(fmt::format("{}{}: {}", path.string(),
                                     line != lines.end() ? fmt::format(":{}", line->second) : "", error.what()));
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", path.string(), error.what()));
    }
}

void read_json_lines(const std::filesystem::path& path, const std::function<void(const Json&)>& take) {
    std::ifstream file = open_file(path);
    std::vector<char> buffer(kMaxLineBytes + 1);
    for (std::size_t number = 1; !file.eof(); ++number) {
        try {
            file.getline(buffer.data(), static_cast<std::streamsize>(buffer.size()));
            if (file.fail() && !file.eof()) {
                throw InputError(fmt::format("the line is longer than the limit of {} bytes", kMaxLineBytes));
            }
            const std::string_view line(buffer.data(), file.gcount() - (file.eof() ? 0 : 1));
            // The last three are a byte order mark, which the JSON parser skips.
            if (line.find_first_not_of(" \t\r\xEF\xBB\xBF") != std::string_view::npos) {
                take(parse_json(line));
            }
        } catch (const InputError& error) {
            throw InputError(fmt::format("{}:{}: {}", path.string(), number, error.what()));
        }
    }
}

std::string dump_json(const Json& value) {
    return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

bool is_non_finite(const Json& value) {
    return value.is_number_float() && !std::isfinite(value.get<double>());
}

void expect_keys(const Json& object, std::string_view what, std::span<const std::string_view> allowed) {
    if (!object.is_object()) {
        throw_expected(object, what, "an object");
    }
    for (auto item = object.begin(); item != object.end(); ++item) {
        if (std::ranges::find(allowed, item.key()) == allowed.end()) {
            blaming(item.value(), "", [&] { throw_unknown(fmt::format("{} key", what), item.key(), allowed); });
        }
    }
}

const Json* optional_key(const Json& object, const char* key) {
    const auto found = object.find(key);
    return found == object.end() || found->is_null() ? nullptr : &*found;
}

const Json& required_key(const Json& object, std::string_view what, const char* key) {
    const Json* value = optional_key(object, key);
    if (value == nullptr) {
        throw JsonValueError(&object, fmt::format("{} needs the key '{}'", what, key));
    }
    return *value;
}

const Json& as_array(const Json& value, std::string_view what) {
    if (!value.is_array()) {
        throw_expected(value, what, "a list");
    }
    return value;
}

const std::string& as_text(const Json& value, std::string_view what) {
    if (!value.is_string()) {
        throw_expected(value, what, "a string");
    }
    return value.get_ref<const std::string&>();
}

bool as_flag(const Json& value, std::string_view what) {
    if (!value.is_boolean()) {
        throw_expected(value, what, "true or false");
    }
    return value.get<bool>();
}

double as_number(const Json& value, std::string_view what) {
    if (!value.is_number()) {
        throw_expected(value, what, "a number");
    }
    if (is_non_finite(value)) {
        throw_expected(value, what, "a finite number");
    }
    return value.get<double>();
}

std::int64_t as_integer(const Json& value, std::string_view what, std::int64_t least, std::int64_t most) {
    constexpr double kPastInt64 = 0x1p63;
    const double number = value.is_number() ? value.get<double>() : kPastInt64;
    if (std::abs(number) >= kPastInt64 || number != std::floor(number) || value.get<std::int64_t>() < least ||
        value.get<std::int64_t>() > most) {
        throw_expected(value, what, fmt::format("a whole number from {} to {}", least, most));
    }
    return value.get<std::int64_t>();
}

}  // namespace sweep
