// Opening a results database.
#pragma once

#include <SQLiteCpp/SQLiteCpp.h>

#include <filesystem>
#include <optional>

namespace sweep {

using Database = SQLite::Database;

// Only kCreate makes a file that is missing.
enum class Access : std::uint8_t { kRead, kWrite, kCreate };

// With kRead no byte changes and no file is left beside it: an older format is read through a migrated copy. So is it
// with kWrite if the user cannot write the file or its folder. Otherwise an older file is migrated in place.
// Throws InputError, with the file untouched, if it is not ours or comes from a newer version.
Database open_database(const std::filesystem::path& path, Access access = Access::kRead);

// From now on `database` reads a copy of `source` in memory, and cannot write. It keeps its file's name.
void read_from_memory(Database& database, Database& source);

// False for a file that Access::kWrite could only open for reading.
bool is_writable(Database& database);

enum class Sharing : std::uint8_t { kOneHost, kBetweenHosts };

// A write-ahead log never makes a writer wait for a reader, but its index is in memory that only one host sees. So it
// is used for kOneHost on a local disk, and a rollback journal otherwise. Call it outside any transaction.
// Returns false, with the file as it was, if another connection prevents the change.
bool choose_journal(Database& database, Sharing sharing);

// Once `should_stop` returns true, a call that has waited a second for another process's lock gives up, and throws
// SQLite::Exception with the code SQLITE_BUSY. The second lets a stopping run store its last results.
void set_stop_check(bool (*should_stop)());

// One snapshot for several queries.
class ReadTransaction : public SQLite::Transaction {
public:
    explicit ReadTransaction(Database& database) : Transaction(database) {}
};

// What to tell the user, if the error is the database's.
struct DatabaseFailure {
    std::string message;
    // The file is at fault, and not the machine.
    bool damaged;
};
std::optional<DatabaseFailure> database_failure(const std::exception& error);

// Takes the write lock at once, so that two writers queue instead of failing. Rolls back unless committed.
class WriteTransaction : public SQLite::Transaction {
public:
    explicit WriteTransaction(Database& database) : Transaction(database, SQLite::TransactionBehavior::IMMEDIATE) {}
};

}  // namespace sweep
