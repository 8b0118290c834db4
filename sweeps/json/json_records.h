// A large JSON document, read one record at a time. Everything here throws InputError.
#pragma once

#include "sweeps/json/json_input.h"

namespace sweep {

constexpr std::size_t kMaxDocumentBytes = std::size_t{512} << 20;

// `key` is the record's key, if it stands in an object.
using RecordSink = std::function<void(const Json& record, std::string_view key)>;

// The records are the objects of a top-level array, or the objects two levels inside a top-level object. Each is at
// most kMaxLineBytes long, and "FILE:LINE: " goes before any InputError about it. The NaN and Infinity that Python
// writes are read as null. Returns the rest of the document, with {} in place of each record.
Json read_json_records(const std::filesystem::path& path, const RecordSink& take,
                       std::size_t max_bytes = kMaxDocumentBytes);

// Throws unless `records`, a part of what read_json_records returned, is a list or object of nothing but records.
void expect_records(const Json& records, const std::filesystem::path& path, std::string_view what);

// The start of a file without its white space, to tell formats apart. Empty for a pipe, which can be read only once.
std::string squeezed_head(const std::filesystem::path& path);

// The *.json files of a folder, by name; or the one file.
std::vector<std::filesystem::path> json_files(const std::filesystem::path& path);

}  // namespace sweep
