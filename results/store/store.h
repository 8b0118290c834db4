// Writing and reading vectors and results.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "results/store/database.h"
#include "results/store/result.h"
#include "sweeps/vector/vector.h"

namespace sweep {

// A vector's row in one database. Unlike its id, it means nothing in another.
using VectorKey = std::int64_t;

// The caller holds a WriteTransaction.
class ResultWriter {
public:
    explicit ResultWriter(Database& database);

    // Stores the vector with its facts, unless it is there.
    VectorKey add_vector(const Vector& vector);
    // Replaces any result that the run has for the vector.
    void put(std::int64_t run, VectorKey key, const Result& result);
    void withdraw(std::int64_t run, VectorKey key);

private:
    std::int64_t share_text(const std::string& text);

    Database& database_;
    SQLite::Statement find_vector_;
    SQLite::Statement insert_vector_;
    SQLite::Statement insert_text_;
    SQLite::Statement insert_output_;
    SQLite::Statement insert_result_;
    SQLite::Statement delete_result_;
};

struct StoredVector {
    VectorKey key = 0;
    std::string id{};
    // Canonical; parse_vector_text reads it.
    std::string json{};
};

struct StoredResult {
    std::int64_t run = 0;
    StoredVector vector{};
    std::string op{};
    Result result{};
};

// Throws InputError unless exactly one vector's id starts so.
StoredVector find_vector(Database& database, std::string_view id_prefix);

// In the order that the vectors were first stored. `where` is our own SQL over `facts`, or a checked Condition's.
void for_each_result(Database& database, std::int64_t run, const std::function<void(const StoredResult&)>& take,
                     std::string_view where = "1");

// The vector's result in each run that has one, oldest first.
std::vector<StoredResult> history_of(Database& database, VectorKey key);

// The JSON of the vectors that a worker process took before that position, in order.
std::vector<std::string> vectors_before(Database& database, std::int64_t run, std::int64_t worker,
                                        std::int64_t position);

}  // namespace sweep
