#include "sweeps/json/json_parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include <limits>
#include "shard_spec/error.h"

namespace sweep {
namespace {

// Python writes NaN, Infinity and -Infinity, which are not JSON. The parser is shown `null` for each of them.
class StrictText {
public:
    explicit StrictText(std::string_view text) : text_(text) {
        if (text.find("NaN") != std::string_view::npos || text.find("Infinity") != std::string_view::npos) {
            rewrite();
        }
    }

    std::string_view text() const { return rewritten_.empty() ? text_ : rewritten_; }
    // What the next `null` of text() stands for.
    Json next_null() { return next_ < nulls_.size() ? nulls_[next_++] : Json(); }

private:
    void rewrite() {
        constexpr double kEndless = std::numeric_limits<double>::infinity();
        const std::array<std::pair<std::string_view, Json>, 4> words{{{"null", Json()},
                                                                      {"NaN", std::numeric_limits<double>::quiet_NaN()},
                                                                      {"Infinity", kEndless},
                                                                      {"-Infinity", -kEndless}}};
        bool in_string = false;
        for (std::string_view rest = text_; !rest.empty();) {
            const auto* word =
                std::ranges::find_if(words, [&](const auto& one) { return rest.starts_with(one.first); });
            if (!in_string && word != words.end()) {
                rewritten_ += "null";
                nulls_.push_back(word->second);
                rest.remove_prefix(word->first.size());
                continue;
            }
            const std::string_view piece = rest.substr(0, in_string && rest.front() == '\\' ? 2 : 1);
            in_string = in_string != (piece == "\"");
            rewritten_ += piece;
            rest.remove_prefix(piece.size());
        }
    }

    std::string_view text_;
    std::string rewritten_;
    std::vector<Json> nulls_;
    std::size_t next_ = 0;
};

// nlohmann's own builder has no limits, and its callback parser takes quadratic time over a long list of objects.
class JsonBuilder final : public nlohmann::json_sax<Json> {
public:
    // `current_line` is needed only with `lines`.
    JsonBuilder(Json& root, StrictText& source, JsonLines* lines = nullptr,
                std::function<std::int64_t()> current_line = {})
        : next_(&root), source_(source), lines_(lines), current_line_(std::move(current_line)) {}

    bool null() override { return add(source_.next_null()); }
    bool boolean(bool value) override { return add(value); }
    bool number_integer(number_integer_t value) override { return add(value); }
    bool number_unsigned(number_unsigned_t value) override { return add(value); }
    bool number_float(number_float_t value, const string_t& /*text*/) override { return add(value); }
    bool string(string_t& value) override { return add(std::move(value)); }
    bool binary(binary_t& /*value*/) override { return false; }
    bool start_object(std::size_t /*size*/) override { return enter(Json::object()); }
    bool start_array(std::size_t /*size*/) override { return enter(Json::array()); }
    bool end_object() override { return leave(); }
    bool end_array() override { return leave(); }

    bool key(string_t& name) override {
        const auto [entry, is_new] = open_.back().container->get_ref<Json::object_t&>().try_emplace(name);
        if (!is_new) {
            throw InputError(fmt::format("a key is given twice in one object: {}", quote(name)));
        }
        next_ = &entry->second;
        note_line();
        return true;
    }

    bool parse_error(std::size_t /*at*/, const std::string& /*token*/, const Json::exception& error) override {
        constexpr std::size_t kLongestCause = 240;
        const std::string_view cause = error.what();
        throw InputError(
            fmt::format("malformed JSON (UTF-8 is expected): {}", cause.substr(cause.find(' ') + 1, kLongestCause)));
    }

private:
    struct Level {
        Json* container;
        // A list's items move as it grows, so their lines wait here until it ends.
        std::vector<std::int64_t> item_lines{};
    };

    void note_line() {
        if (lines_ != nullptr) {
            lines_->try_emplace(next_, current_line_());
        }
    }

    bool add(Json value) {
        if (open_.empty() || !open_.back().container->is_array()) {
            note_line();
        } else {
            next_ = &open_.back().container->emplace_back();
            if (lines_ != nullptr) {
                open_.back().item_lines.push_back(current_line_());
            }
        }
        *next_ = std::move(value);
        return true;
    }

    bool enter(Json container) {
        if (open_.size() >= kMaxJsonDepth) {
            throw InputError(fmt::format("JSON is nested deeper than the limit of {} levels", kMaxJsonDepth));
        }
        add(std::move(container));
        open_.push_back({next_});
        return true;
    }

    bool leave() {
        const auto& [container, item_lines] = open_.back();
        for (std::size_t index = 0; index < item_lines.size(); ++index) {
            (*lines_)[&(*container)[index]] = item_lines[index];
        }
        open_.pop_back();
        return true;
    }

    Json* next_;
    StrictText& source_;
    std::vector<Level> open_;
    JsonLines* lines_;
    std::function<std::int64_t()> current_line_;
};

}  // namespace

Json parse_json(std::string_view text) {
    Json json;
    StrictText source(text);
    JsonBuilder builder(json, source);
    Json::sax_parse(source.text(), static_cast<Json::json_sax_t*>(&builder));
    return json;
}

void parse_json_into(Json& root, std::string_view text, JsonLines& lines) {
    StrictText source(text);
    text = source.text();
    std::istringstream stream{std::string(text)};
    std::int64_t line = 1;
    std::streamoff counted = 0;
    JsonBuilder builder(root, source, &lines, [&] {
        // The last byte read may be the line end that closed a number.
        const std::streamoff end = std::streamoff(stream.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in)) - 1;
        line += std::ranges::count(text.substr(counted, end - counted), '\n');
        counted = end;
        return line;
    });
    Json::sax_parse(stream, static_cast<Json::json_sax_t*>(&builder));
}

}  // namespace sweep
