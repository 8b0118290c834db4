#include "sweeps/import/python_literal.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>

#include "shard_spec/error.h"
#include "shard_spec/names.h"

namespace sweep {
namespace {

class LiteralParser {
public:
    explicit LiteralParser(std::string_view text) : text_(text) {}

    Json whole() {
        Json json = value(1);
        skip_spaces();
        if (at_ < text_.size()) {
            fail("the end");
        }
        return json;
    }

private:
    // NOLINTBEGIN(misc-no-recursion): the depth is limited.
    Json value(int depth) {
        if (depth > kMaxJsonDepth) {
            throw InputError(
                fmt::format("a Python literal is nested deeper than the limit of {} levels", kMaxJsonDepth));
        }
        if (take('{')) {
            return items(Json::object(), '}', depth);
        }
        if (take('[')) {
            return items(Json::array(), ']', depth);
        }
        if (take('(')) {
            return items(Json::array(), ')', depth);
        }
        if (take('\'') || take('"')) {
            return string(text_[at_ - 1]);
        }
        if (take('<')) {
            Json name = word();
            expect(':');
            value(depth + 1);
            expect('>');
            return name;
        }
        return word();
    }

    Json items(Json all, char close, int depth) {
        while (!take(close)) {
            Json item = value(depth + 1);
            if (all.is_object()) {
                expect(':');
                all[item.is_string() ? item.get<std::string>() : dump_json(item)] = value(depth + 1);
            } else {
                all.push_back(std::move(item));
            }
            if (!take(',')) {
                expect(close);
                break;
            }
        }
        return all;
    }
    // NOLINTEND(misc-no-recursion)

    // The strings that we read are names, so an escape only has to keep a quote from ending one.
    Json string(char close) {
        std::string content;
        for (; at_ < text_.size() && text_[at_] != close; ++at_) {
            at_ += text_[at_] == '\\' && at_ + 1 < text_.size() ? 1 : 0;
            content += text_[at_];
        }
        expect(close);
        return content;
    }

    Json word() {
        constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.+-";
        const std::string_view text = text_.substr(at_, text_.find_first_not_of(kLetters, at_) - at_);
        if (text.empty()) {
            fail("a value");
        }
        at_ += text.size();
        if (text == "True" || text == "False") {
            return text == "True";
        }
        if (text == "None") {
            return nullptr;
        }
        const auto reads_as = [&](auto& number) {
            const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
            return error == std::errc{} && end == text.data() + text.size();
        };
        if (std::int64_t whole = 0; reads_as(whole)) {
            return whole;
        }
        if (double real = 0; reads_as(real) && std::isfinite(real)) {
            return real;
        }
        return text;
    }

    void skip_spaces() { at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size()); }

    bool take(char letter) {
        skip_spaces();
        const bool found = at_ < text_.size() && text_[at_] == letter;
        at_ += found ? 1 : 0;
        return found;
    }

    void expect(char letter) {
        if (!take(letter)) {
            fail(quote(std::string(1, letter)));
        }
    }

    [[noreturn]] void fail(std::string_view expected) const {
        throw InputError(
            fmt::format("malformed Python literal {}: expected {} at character {}", quote(text_), expected, at_ + 1));
    }

    std::string_view text_;
    std::size_t at_ = 0;
};

}  // namespace

Json parse_python_literal(std::string_view text) {
    return LiteralParser(text).whole();
}

}  // namespace sweep
