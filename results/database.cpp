#include "results/database.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <thread>

#include "results/schema.h"
#include "shard_spec/error.h"

namespace sweep {
namespace {

constexpr int kApplicationId = 0x53574550;  // "SWEP"
constexpr int kBusyTimeoutMs = 120'000;

// 0 for an empty database.
int checked_version(Database& database) {
    SQLite::Statement header(database,
                             "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
                             "FROM pragma_application_id, pragma_user_version");
    header.executeStep();
    const int version = header.getColumn(1);
    const bool empty = version == 0 && header.getColumn(2).getInt() == 0;
    if (!empty && (header.getColumn(0).getInt() != kApplicationId || version < 1)) {
        throw InputError(fmt::format("{} is a SQLite database, but not one of sweep's", database.getFilename()));
    }
    if (version > schema_version()) {
        throw InputError(
            fmt::format("{} comes from a newer sweep: its format is version {}, and this one reads up to {}",
                        database.getFilename(), version, schema_version()));
    }
    return version;
}

// A write-ahead log lets readers work beside a writer. SQLite does not wait for the lock that this switch needs.
void use_write_ahead_log(Database& database) {
    constexpr int kPauseMs = 10;
    for (int waited = 0; database.tryExec("PRAGMA journal_mode = WAL") == SQLITE_BUSY && waited < kBusyTimeoutMs;
         waited += kPauseMs) {
        std::this_thread::sleep_for(std::chrono::milliseconds(kPauseMs));
    }
}

}  // namespace

Database open_database(const std::filesystem::path& path, IfMissing if_missing) {
    const bool create = if_missing == IfMissing::kCreate;
    if (!create && !std::filesystem::exists(path)) {
        throw InputError(fmt::format("there is no database at {}; `sweep run` makes one", path.string()));
    }
    if (path.empty() || std::filesystem::is_directory(path)) {
        throw InputError(fmt::format("'{}' is not a database file", path.string()));
    }
    try {
        Database database(path.string(),
                          SQLite::OPEN_READWRITE | SQLite::OPEN_NOMUTEX | (create ? SQLite::OPEN_CREATE : 0),
                          kBusyTimeoutMs);
        const int version = checked_version(database);
        if (version == 0 && !create) {
            throw InputError(fmt::format("{} is an empty database: it holds no run", path.string()));
        }
        // With a write-ahead log this survives a killed process, and a power cut costs only the last commits.
        database.exec("PRAGMA synchronous = NORMAL; PRAGMA cache_size = -65536");
        if (version < schema_version()) {
            use_write_ahead_log(database);
            WriteTransaction transaction(database);
            migrate(database, checked_version(database));  // Another process may have done it meanwhile.
            database.exec(fmt::format("PRAGMA application_id = {}", kApplicationId));
            transaction.commit();
        }
        return database;
    } catch (const SQLite::Exception& error) {
        if (error.getErrorCode() == SQLITE_NOTADB || error.getErrorCode() == SQLITE_CORRUPT || !create) {
            throw InputError(fmt::format("cannot open {}: {}", path.string(), error.what()));
        }
        throw MachineError(fmt::format("cannot write the database {}: {}", path.string(), error.what()));
    }
}

}  // namespace sweep
