#include "results/conditions/condition_literals.h"

#include <sqlite3.h>

#include <algorithm>

#include "shard_spec/names.h"

namespace sweep {
namespace {

struct Token {
    std::string text;
    bool is_literal = false;
};

constexpr std::string_view kWordLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

// SQLite takes a word in double quotes for a literal unless it names a column.
std::vector<Token> tokens_of(std::string_view sql, std::string_view column) {
    std::vector<Token> tokens;
    const auto take = [&](std::size_t size) {
        const std::string_view taken = sql.substr(0, size);
        sql.remove_prefix(taken.size());
        return std::string(taken);
    };
    while (!sql.empty()) {
        const char first = sql.front();
        if (sql.starts_with("--")) {
            take(sql.find('\n'));
        } else if (sql.starts_with("/*")) {
            take(sql.find("*/", 2));
            take(2);
        } else if (first == '\'' || first == '"' || first == '`' || first == '[') {
            take(1);
            const std::string text = take(sql.find(first == '[' ? ']' : first));
            take(1);
            tokens.push_back({text, first == '\'' || (first == '"' && !equal_ignoring_case(text, column))});
        } else if (static_cast<unsigned char>(first) <= ' ') {
            take(1);
        } else {
            const std::string_view alike = kWordLetters.find(first) != std::string_view::npos ? kWordLetters : "=!<>";
            tokens.push_back({take(std::max<std::size_t>(1, sql.find_first_not_of(alike)))});
        }
    }
    return tokens;
}

}  // namespace

std::vector<std::string> unmatched_literals(std::string_view sql, std::string_view column,
                                            std::span<const std::string_view> values) {
    const std::vector<Token> tokens = tokens_of(sql, column);
    const auto is_literal = [&](std::size_t at) { return at < tokens.size() && tokens[at].is_literal; };
    const auto is = [&](std::size_t at, auto... words) {
        return at < tokens.size() && !is_literal(at) && (equal_ignoring_case(tokens[at].text, words) || ...);
    };
    std::vector<std::string> unmatched;
    const auto check = [&](std::size_t at, std::size_t comparison) {
        if (!is_literal(at) || is(at + 1, "|", "COLLATE", "ESCAPE")) {
            return;
        }
        const std::string& text = tokens[at].text;
        const auto matches = [&](std::string_view value) {
            if (is(comparison, "LIKE")) {
                return sqlite3_strlike(text.c_str(), std::string(value).c_str(), 0) == 0;
            }
            return is(comparison, "GLOB") ? sqlite3_strglob(text.c_str(), std::string(value).c_str()) == 0
                                          : text == value;
        };
        if (std::ranges::none_of(values, matches)) {
            unmatched.push_back(text);
        }
    };
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        if (!is(at, column) || (at > 0 && is(at - 1, "|"))) {
            continue;
        }
        const std::size_t comparison = at + (is(at + 1, "NOT") ? 2 : 1);
        if (is(comparison, "=", "==", "!=", "<>", "IS", "LIKE", "GLOB")) {
            check(comparison + (is(comparison + 1, "NOT") ? 2 : 1), comparison);
        } else if (is(comparison, "IN")) {
            for (std::size_t item = comparison + 2; is(item - 1, "(", ",") && is_literal(item); item += 2) {
                check(item, comparison);
            }
        } else if (at >= 2 && is(at - 1, "=", "==", "!=", "<>", "IS")) {
            check(at - 2, at - 1);
        }
    }
    return unmatched;
}

}  // namespace sweep
