// A large JSON document, read one record at a time. Everything here throws InputError.
#pragma once

#include <optional>
#include <vector>

#include "sweeps/json/json_input.h"

namespace sweep {

constexpr std::size_t kMaxDocumentBytes = std::size_t{512} << 20;

struct RecordPlace {
    // The keys that lead to the record, outermost first. An item of a list has an empty one.
    std::span<const std::string_view> keys;
    std::size_t line = 0;
};

using RecordSink = std::function<void(const Json& record, const RecordPlace&)>;

struct RecordLayout {
    // With a depth, the records are the objects and lists that have so many keys. Without, they are the objects of a
    // top-level list, or the objects two levels inside a top-level object.
    std::optional<std::size_t> depth{};
    std::size_t max_record_bytes = kMaxLineBytes;
    std::size_t max_bytes = kMaxDocumentBytes;
};

// "FILE:LINE: " goes before any InputError about a record. Returns the rest of the document, with {} in place of each.
Json read_json_records(const std::filesystem::path& path, const RecordSink& take, const RecordLayout& layout = {});

// The same for a text at hand, which messages call `name`.
Json parse_json_records(std::string_view text, const std::string& name, const RecordSink& take,
                        const RecordLayout& layout = {});

// Throws unless `records`, a part of what read_json_records returned, is a list or object of nothing but records.
void expect_records(const Json& records, const std::filesystem::path& path, std::string_view what);

// The start of a file without its white space, to tell formats apart. Empty for a pipe, which can be read only once.
std::string squeezed_head(const std::filesystem::path& path);

enum class Subfolders : std::uint8_t { kPassOver, kSearch };

// The *.json files of a folder, by name; or the one file. Hidden files and folders are passed over.
std::vector<std::filesystem::path> json_files(const std::filesystem::path& path,
                                              Subfolders subfolders = Subfolders::kPassOver);

}  // namespace sweep
