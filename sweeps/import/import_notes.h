// What another tool's files held that became no vector, gathered so that the user is told once.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "shard_spec/error.h"

namespace sweep {

// A sound record that no vector can say. The reason ends the sentence "left out 3 records, with ...".
struct UnsupportedRecord : InputError {
    explicit UnsupportedRecord(const std::string& reason, std::string details = {})
        : InputError(reason), detail(std::move(details)) {}

    // About this one record. Records are counted by their reason alone.
    std::string detail;
};

// Whether a record that cannot be read stops the program. Among the records of many modules, one must not.
enum class BadRecords : std::uint8_t { kRefuse, kLeaveOut };

class ImportNotes {
public:
    // Calls `read`, and counts the record at that line as left out if `read` throws UnsupportedRecord.
    void try_record(const std::filesystem::path& file, std::size_t line, BadRecords bad,
                    const std::function<void()>& read);

    void add_record_without_op(std::string_view module);
    void add_other_file(const std::filesystem::path& file);
    void add_ignored_parameter(std::string_view name);
    void add_default_scalar(std::string_view op, std::string_view scalar);

    std::vector<std::string> remarks() const;

private:
    struct LeftOut {
        std::int64_t count = 0;
        std::string first;
    };

    std::map<std::string, LeftOut> by_reason_;
    std::int64_t records_without_op_ = 0;
    std::set<std::string> modules_without_op_;
    std::set<std::string> other_files_;
    std::set<std::string> ignored_parameters_;
    std::set<std::string> default_scalars_;
};

}  // namespace sweep
