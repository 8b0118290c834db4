#include "results/store/outputs.h"

#include <xxhash.h>
#include <zlib.h>

#include <cstring>
#include <new>

namespace sweep {
namespace {

// An output starts with the length of its residuals.
using OutputLength = std::uint32_t;

}  // namespace

std::int64_t content_hash(const void* bytes, std::size_t size) {
    constexpr unsigned kBitsDropped = 24;
    return static_cast<std::int64_t>(XXH3_64bits(bytes, size) >> kBitsDropped);
}

void attach_output(Result& result, std::string_view residuals) {
    const auto length = static_cast<OutputLength>(residuals.size());
    uLongf size = compressBound(length);
    std::string& output = result.output;
    output.resize(sizeof length + size);
    std::memcpy(output.data(), &length, sizeof length);
    if (compress(reinterpret_cast<Bytef*>(output.data() + sizeof length), &size,
                 reinterpret_cast<const Bytef*>(residuals.data()), length) != Z_OK) {
        throw std::bad_alloc();
    }
    output.resize(sizeof length + size);
    result.output_key = content_hash(residuals.data(), residuals.size());
}

std::string stored_output(Database& database, std::int64_t key) {
    SQLite::Statement row(database, "SELECT data FROM outputs WHERE key = ?");
    row.bind(1, key);
    return row.executeStep() ? row.getColumn(0).getString() : "";
}

std::string stored_residuals(Database& database, std::int64_t key) {
    constexpr OutputLength kLongest = 1U << 26U;
    const std::string output = stored_output(database, key);
    OutputLength length = 0;
    std::memcpy(&length, output.data(), std::min(sizeof length, output.size()));
    if (output.size() <= sizeof length || length > kLongest) {
        return {};
    }
    std::string residuals(length, '\0');
    uLongf size = length;
    const int status =
        uncompress(reinterpret_cast<Bytef*>(residuals.data()), &size,
                   reinterpret_cast<const Bytef*>(output.data() + sizeof length), output.size() - sizeof length);
    return status == Z_OK && size == length ? residuals : "";
}

}  // namespace sweep
