// Opening a results database.
#pragma once

#include <SQLiteCpp/SQLiteCpp.h>

#include <filesystem>

namespace sweep {

using Database = SQLite::Database;

enum class IfMissing : std::uint8_t { kRefuse, kCreate };

// Migrates an older file. Throws InputError, with the file untouched, if it is not ours or comes from a newer version.
Database open_database(const std::filesystem::path& path, IfMissing if_missing = IfMissing::kRefuse);

// Takes the write lock at once, so that two writers queue instead of failing. Rolls back unless committed.
class WriteTransaction : public SQLite::Transaction {
public:
    explicit WriteTransaction(Database& database) : Transaction(database, SQLite::TransactionBehavior::IMMEDIATE) {}
};

}  // namespace sweep
