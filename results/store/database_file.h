// What the file system says of a database's file.
#pragma once

#include <cstdint>
#include <filesystem>

namespace sweep {

// Both the file and its folder, where SQLite keeps its journal.
bool can_write(const std::filesystem::path& path);

// False for a network or cluster file system, and for any that is not known to be local.
bool is_on_local_disk(const std::filesystem::path& path);

// The state of its write-ahead log. kClosed has no files, and SQLite would make them even to read the database.
// kAbandoned has files that no process has open.
enum class Log : std::uint8_t { kNone, kClosed, kOpen, kAbandoned };
Log log_of(const std::filesystem::path& path);

// Never closed, since closing any descriptor of a file drops the locks that SQLite holds on it. Holding a lock and
// asking for it take different flags, and so different descriptors: a lock does not show to its own. -1 if it fails.
int lasting_descriptor(const std::filesystem::path& path, int flags);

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
