#include "results/store/database.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <atomic>
#include <thread>

#include "results/store/database_file.h"
#include "results/store/schema.h"
#include "shard_spec/error.h"

namespace sweep {
namespace {

constexpr int kApplicationId = 0x53574550;  // "SWEP"

std::atomic<bool (*)()> stop_check = nullptr;

bool should_stop() {
    const auto check = stop_check.load();
    return check != nullptr && check();
}

// Sleeps, unless it is time to give up.
bool pause_for_lock(int pauses_so_far) {
    constexpr std::chrono::milliseconds kPause(5);
    const auto waited = kPause * pauses_so_far;
    // With a rollback journal, a night's merge waits for every reader of the history, and they for it.
    if (waited >= std::chrono::minutes(10) || (waited >= std::chrono::seconds(1) && should_stop())) {
        return false;
    }
    std::this_thread::sleep_for(kPause);
    return true;
}

Database connect(const std::filesystem::path& path, int flags) {
    Database database(path.string(), flags | SQLite::OPEN_NOMUTEX);
    sqlite3_busy_handler(
        database.getHandle(), [](void* /*state*/, int pauses) { return pause_for_lock(pauses) ? 1 : 0; }, nullptr);
    return database;
}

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

void bring_up_to_date(Database& database) {
    WriteTransaction transaction(database);
    migrate(database, checked_version(database));  // Another process may have done it meanwhile.
    database.exec(fmt::format("PRAGMA application_id = {}", kApplicationId));
    transaction.commit();
}

void refuse_if_empty(Database& database) {
    if (checked_version(database) == 0) {
        throw InputError(fmt::format("{} is an empty database: it holds no run", database.getFilename()));
    }
}

Database open_for_writing(const std::filesystem::path& path, bool create) {
    Database database = connect(path, SQLite::OPEN_READWRITE | (create ? SQLite::OPEN_CREATE : 0));
    if (!create) {
        refuse_if_empty(database);
    }
    const int version = checked_version(database);
    if (!is_on_local_disk(path) && !choose_journal(database, Sharing::kBetweenHosts) && create) {
        throw MachineError(
            fmt::format("{} has a write-ahead log, which is not safe on this file system, and cannot lose "
                        "it while another program has the file open",
                        path.string()));
    }
    // This survives a killed process. With a write-ahead log, a power cut costs the last commits.
    database.exec("PRAGMA synchronous = NORMAL");
    if (version < schema_version()) {
        bring_up_to_date(database);
    }
    return database;
}

// A read-only connection makes the files of a write-ahead log, and cannot remove them. One that may write removes
// them, but first moves into the database whatever a killed writer left in the log. Empty if neither will do.
std::optional<int> flags_to_read_in_place(const std::filesystem::path& path) {
    switch (log_of(path)) {
        case Log::kNone:
            return SQLite::OPEN_READONLY;
        case Log::kClosed:
            return can_write(path) ? std::optional(SQLite::OPEN_READWRITE) : std::nullopt;
        case Log::kOpen:
            return can_write(path) ? SQLite::OPEN_READWRITE : SQLite::OPEN_READONLY;
        case Log::kAbandoned:
            break;
    }
    return std::nullopt;
}

Database open_for_reading(const std::filesystem::path& path) {
    if (const std::optional<int> flags = flags_to_read_in_place(path)) {
        try {
            Database database = connect(path, *flags);
            database.exec("PRAGMA query_only = ON");
            refuse_if_empty(database);
            if (checked_version(database) == schema_version()) {
                return database;
            }
        } catch (const SQLite::Exception& error) {
            if (error.getErrorCode() != SQLITE_READONLY && error.getErrorCode() != SQLITE_CANTOPEN) {
                throw;
            }
        }
    }
    // It must be migrated, recovered from a killed writer, or given a log. All that is done to a copy.
    Database database = connect(path, SQLite::OPEN_READONLY);
    const PrivateCopy copy(path);
    Database source = connect(copy.path(), SQLite::OPEN_READWRITE);
    source.exec("PRAGMA synchronous = OFF; PRAGMA journal_mode = DELETE");
    if (const int version = source.execAndGet("PRAGMA user_version");
        version > 0 && version < schema_version() &&
        source.execAndGet("PRAGMA application_id").getInt() == kApplicationId) {
        bring_up_to_date(source);
    }
    read_from_memory(database, source);
    refuse_if_empty(database);
    return database;
}

}  // namespace

Database open_database(const std::filesystem::path& path, Access access) {
    const bool create = access == Access::kCreate;
    if (!create && !std::filesystem::exists(path)) {
        throw InputError(fmt::format("there is no database at {}; `sweep run` makes one", path.string()));
    }
    if (path.empty() || std::filesystem::is_directory(path)) {
        throw InputError(fmt::format("'{}' is not a database file", path.string()));
    }
    try {
        const bool writes = create || (access == Access::kWrite && can_write(path));
        Database database = writes ? open_for_writing(path, create) : open_for_reading(path);
        database.exec("PRAGMA cache_size = -65536");
        return database;
    } catch (const SQLite::Exception& error) {
        if (error.getErrorCode() == SQLITE_BUSY && should_stop()) {
            throw;
        }
        if (error.getErrorCode() == SQLITE_NOTADB || error.getErrorCode() == SQLITE_CORRUPT || !create) {
            throw InputError(fmt::format("cannot open {}: {}", path.string(), error.what()));
        }
        throw MachineError(fmt::format("cannot write the database {}: {}", path.string(), error.what()));
    }
}

void read_from_memory(Database& database, Database& source) {
    sqlite3_int64 bytes = 0;
    unsigned char* image = sqlite3_serialize(source.getHandle(), "main", &bytes, 0);
    if (image == nullptr) {
        throw MachineError(fmt::format("cannot hold a copy of {} in memory", database.getFilename()));
    }
    // The header must not ask for a write-ahead log: https://sqlite.org/c3ref/deserialize.html
    image[18] = image[19] = 1;
    database.check(sqlite3_deserialize(database.getHandle(), "main", image, bytes, bytes,
                                       SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_READONLY));
}

bool is_writable(Database& database) {
    return can_write(database.getFilename());
}

bool choose_journal(Database& database, Sharing sharing) {
    const bool log = sharing == Sharing::kOneHost && is_on_local_disk(database.getFilename());
    // SQLite does not wait for the lock that this switch needs. To leave the log it needs every other connection to be
    // closed, which may never happen.
    constexpr int kMaxPauses = 400;
    for (int pauses = 0;; ++pauses) {
        const int code = database.tryExec(log ? "PRAGMA journal_mode = WAL" : "PRAGMA journal_mode = DELETE");
        if (code != SQLITE_BUSY || pauses == kMaxPauses || !pause_for_lock(pauses)) {
            return code == SQLITE_OK;
        }
    }
}

void set_stop_check(bool (*should_stop)()) {
    stop_check = should_stop;
}

std::optional<DatabaseFailure> database_failure(const std::exception& error) {
    const auto* failure = dynamic_cast<const SQLite::Exception*>(&error);
    if (failure == nullptr) {
        return std::nullopt;
    }
    const int code = failure->getErrorCode();
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) {
        return DatabaseFailure{fmt::format("the database is damaged: {}", error.what()), true};
    }
    const char* cause = code == SQLITE_BUSY ? "another process holds the database's lock"
                                            : "the database cannot be used (is the disk full, or read-only?)";
    return DatabaseFailure{fmt::format("{}: {}", cause, error.what()), false};
}

}  // namespace sweep
