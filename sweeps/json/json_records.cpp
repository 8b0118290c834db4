#include "sweeps/json/json_records.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "shard_spec/error.h"

namespace sweep {
namespace {

// What is left of a document without its records is held whole, as JSON values of some tens of bytes each.
constexpr std::size_t kMaxOutlineBytes = std::size_t{32} << 20;

// Cuts the records out of a document. It follows only strings and brackets; parse_json checks every piece.
class Splitter {
public:
    Splitter(std::string_view text, const RecordSink& take, const RecordLayout& layout)
        : rest_(text), take_(take), layout_(layout) {}

    void split() {
        while (!rest_.empty()) {
            step();
            if (record_.size() > layout_.max_record_bytes) {
                throw InputError(
                    fmt::format("a record is longer than the limit of {} bytes", layout_.max_record_bytes));
            }
            if (outline_.size() > kMaxOutlineBytes) {
                throw InputError(
                    fmt::format("more than the limit of {} bytes is outside any record", kMaxOutlineBytes));
            }
        }
        if (depth_ > 0) {
            throw InputError("the file ends before its JSON does; it is truncated or malformed");
        }
    }

    // That of the open record's start, if there is one.
    std::size_t line() const { return record_.empty() ? line_ : record_line_; }
    const std::string& outline() const { return outline_; }

private:
    void step() {
        const char letter = rest_.front();
        if (letter == '{' || letter == '[') {
            open(letter);
        } else if (letter == '}' || letter == ']') {
            close();
        } else if (letter == '"') {
            copy_string();
        } else if (letter == '\n') {
            // The outline keeps every line, so that the parser's line numbers are the file's.
            ++line_;
            outline_ += record_.empty() ? "" : "\n";
            copy(1);
        } else if (letter == ' ') {
            copy(1);
            rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
        } else {
            copy(1);
        }
    }

    void open(char bracket) {
        if (depth_ == 0) {
            record_depth_ = layout_.depth.value_or(bracket == '[' ? 1 : 2);
        }
        if (depth_ >= keys_.size()) {
            throw InputError(fmt::format("JSON is nested deeper than the limit of {} levels", kMaxJsonDepth));
        }
        keys_.at(depth_) = {};
        in_list_.at(depth_) = bracket == '[';
        if (depth_++ == record_depth_ && (bracket == '{' || layout_.depth)) {
            outline_ += "{}";
            record_line_ = line_;
            record_ += bracket;
            rest_.remove_prefix(1);
        } else {
            copy(1);
        }
    }

    void close() {
        copy(1);
        depth_ -= depth_ > 0 ? 1 : 0;
        if (depth_ == record_depth_ && !record_.empty()) {
            take_(parse_json(record_), {std::span(keys_).first(depth_), record_line_});
            record_.clear();
        }
    }

    void copy_string() {
        std::size_t end = 1;
        while (end < rest_.size() && end <= kMaxLineBytes && rest_[end] != '"') {
            end += rest_[end] == '\\' ? 2 : 1;
        }
        if (end > kMaxLineBytes) {
            throw InputError(fmt::format("a string is longer than the limit of {} bytes", kMaxLineBytes));
        }
        if (record_.empty() && depth_ > 0 && !in_list_.at(depth_ - 1)) {
            keys_.at(depth_ - 1) = rest_.substr(1, end - 1);
        }
        copy(std::min(end + 1, rest_.size()));
    }

    void copy(std::size_t count) {
        piece() += rest_.substr(0, count);
        rest_.remove_prefix(count);
    }

    std::string& piece() { return record_.empty() ? outline_ : record_; }

    std::string_view rest_;
    const RecordSink& take_;
    const RecordLayout& layout_;
    std::string outline_;
    std::string record_;
    // For each open level. An object's last string before a bracket is that bracket's key.
    std::array<std::string_view, kMaxJsonDepth> keys_{};
    std::array<bool, kMaxJsonDepth> in_list_{};
    std::size_t depth_ = 0;
    std::size_t record_depth_ = 1;
    std::size_t line_ = 1;
    std::size_t record_line_ = 1;
};

}  // namespace

Json parse_json_records(std::string_view text, const std::string& name, const RecordSink& take,
                        const RecordLayout& layout) {
    Splitter splitter(text, take, layout);
    try {
        splitter.split();
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}:{}: {}", name, splitter.line(), error.what()));
    }
    try {
        return parse_json(splitter.outline());
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", name, error.what()));
    }
}

Json read_json_records(const std::filesystem::path& path, const RecordSink& take, const RecordLayout& layout) {
    return parse_json_records(read_file(path, layout.max_bytes), path.string(), take, layout);
}

void expect_records(const Json& records, const std::filesystem::path& path, std::string_view what) {
    if (!records.is_structured()) {
        throw InputError(fmt::format("{}: {} holds no records", path.string(), what));
    }
    const auto other = std::find_if(records.begin(), records.end(), [](const Json& item) { return !item.is_object(); });
    if (other != records.end()) {
        throw InputError(fmt::format("{}: item {} of {} is not an object", path.string(),
                                     std::distance(records.begin(), other) + 1, what));
    }
}

std::string squeezed_head(const std::filesystem::path& path) {
    constexpr std::size_t kHeadBytes = std::size_t{64} << 10;
    std::error_code unreadable;
    if (!std::filesystem::is_regular_file(path, unreadable)) {
        return {};
    }
    std::string head(kHeadBytes, ' ');
    std::ifstream(path, std::ios::binary).read(head.data(), kHeadBytes);
    // The last three are a byte order mark.
    std::erase_if(
        head, [](char letter) { return std::string_view(" \t\r\n\xEF\xBB\xBF").find(letter) != std::string::npos; });
    return head;
}

std::vector<std::filesystem::path> json_files(const std::filesystem::path& path, Subfolders subfolders) {
    std::error_code error;
    if (!std::filesystem::is_directory(path, error)) {
        return {path};
    }
    std::vector<std::filesystem::path> files;
    using Walk = std::filesystem::recursive_directory_iterator;
    for (Walk entry(path, error); !error && entry != Walk(); entry.increment(error)) {
        const bool is_hidden = entry->path().filename().string().starts_with('.');
        if (is_hidden || subfolders == Subfolders::kPassOver) {
            entry.disable_recursion_pending();
        }
        if (std::error_code unknown;
            !is_hidden && entry->path().extension() == ".json" && !entry->is_directory(unknown)) {
            files.push_back(entry->path());
        }
    }
    if (error || files.empty()) {
        throw InputError(
            fmt::format("cannot read {}: {}", path.string(), error ? error.message() : "the folder has no .json file"));
    }
    std::ranges::sort(files);
    return files;
}

}  // namespace sweep
