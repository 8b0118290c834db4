// What the file system says of a database's file.
#pragma once

#include <filesystem>

namespace sweep {

// Both the file and its folder, where SQLite keeps its journal.
bool can_write(const std::filesystem::path& path);

// False for a network or cluster file system, and for any that is not known to be local.
bool is_on_local_disk(const std::filesystem::path& path);

// It uses a write-ahead log and nobody has it open, so SQLite would create the log's files even to read it.
bool needs_new_log_files(const std::filesystem::path& path);

// A copy of a database with its journal or log, in a temporary folder that goes with this object.
class PrivateCopy {
public:
    // Throws MachineError if there is no room, or if the files never stay unchanged for long enough.
    explicit PrivateCopy(const std::filesystem::path& original);
    PrivateCopy(const PrivateCopy&) = delete;
    PrivateCopy& operator=(const PrivateCopy&) = delete;
    ~PrivateCopy();

    std::filesystem::path path() const { return folder_ / "copy.db"; }

private:
    std::filesystem::path folder_;
};

}  // namespace sweep
