#include "shard_spec/names.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "shard_spec/error.h"

namespace sweep {
namespace {

constexpr std::size_t kLongestQuote = 80;
constexpr std::size_t kMostNamesListed = 24;

char lower(char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
    std::vector<std::size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : from) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j < row.size(); ++j) {
            const std::size_t replace = diagonal + (lower(letter) == lower(to[j - 1]) ? 0 : 1);
            diagonal = std::exchange(row[j], std::min({replace, row[j] + 1, row[j - 1] + 1}));
        }
    }
    return row.back();
}

}  // namespace

bool equal_ignoring_case(std::string_view left, std::string_view right) {
    return std::ranges::equal(left, right, {}, lower, lower);
}

std::string quote(std::string_view text) {
    std::string quoted = "'";
    for (const char letter : text.substr(0, kLongestQuote)) {
        const auto code = static_cast<unsigned char>(letter);
        quoted += code < ' ' ? fmt::format("\\x{:02x}", code) : std::string(1, letter);
    }
    return quoted + (text.size() > kLongestQuote ? "...'" : "'");
}

void throw_unknown(std::string_view what, std::string_view text, std::span<const std::string_view> known) {
    const auto distance = [&](std::string_view name) { return edit_distance(text.substr(0, kLongestQuote), name); };
    const auto nearest = std::ranges::min_element(known, {}, distance);
    std::string hint;
    if (nearest != known.end() && distance(*nearest) <= 1 + nearest->size() / 4) {
        hint = fmt::format("; did you mean '{}'?", *nearest);
    } else if (!known.empty() && known.size() <= kMostNamesListed) {
        hint = fmt::format("; expected one of {}", fmt::join(known, ", "));
    }
    throw InputError(fmt::format("unknown {} {}{}", what, quote(text), hint));
}

std::size_t index_of_name(std::string_view what, std::string_view text, std::span<const std::string_view> known) {
    for (std::size_t i = 0; i < known.size(); ++i) {
        if (equal_ignoring_case(known[i], text)) {
            return i;
        }
    }
    throw_unknown(what, text, known);
}

}  // namespace sweep
