#include "results/store/store.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <SQLiteCpp/VariadicBind.h>
#include "results/store/binding.h"
#include "results/store/schema.h"
#include "shard_spec/error.h"

namespace sweep {
namespace {

std::string placeholders(std::size_t count) {
    return fmt::format("{}", fmt::join(std::vector<char>(count, '?'), ", "));
}

void execute(SQLite::Statement& statement) {
    statement.exec();
    statement.reset();
}

std::string select_results() {
    std::string sql = "SELECT run, vector_key, id, vector, op";
    for (const ResultColumn& column : result_columns()) {
        sql += ", " + column.name;
    }
    return sql + " FROM facts";
}

// A migration adds its columns last, so their order differs between files.
std::string fact_columns() {
    std::string names;
    for (const Fact& fact : vector_facts()) {
        names.append(fact.name).append(", ");
    }
    return names;
}

void read_result(SQLite::Statement& row, StoredResult& stored) {
    int index = 0;
    const auto read = [&](auto& field) { read_value(row.getColumn(index++), field); };
    read(stored.run);
    read(stored.vector.key);
    read(stored.vector.id);
    read(stored.vector.json);
    read(stored.op);
    for_each_field(stored.result, [&](const char* /*name*/, auto& field) { read(field); });
}

}  // namespace

ResultWriter::ResultWriter(Database& database)
    : database_(database),
      find_vector_(database, "SELECT key FROM vectors WHERE id = ?"),
      insert_vector_(database, fmt::format("INSERT INTO vectors (id, {}vector) VALUES ({})", fact_columns(),
                                           placeholders(vector_facts().size() + 2))),
      insert_text_(database, "INSERT OR IGNORE INTO texts VALUES (?, ?)"),
      insert_output_(database, "INSERT OR IGNORE INTO outputs VALUES (?, ?)"),
      insert_result_(database, fmt::format("INSERT OR REPLACE INTO results VALUES ({})",
                                           placeholders(result_columns().size() + 2))),
      delete_result_(database, "DELETE FROM results WHERE run = ? AND vector_key = ?") {}

VectorKey ResultWriter::add_vector(const Vector& vector) {
    const std::string json = canonical_json(vector);
    const std::string id = id_text(vector_id(json));
    find_vector_.bind(1, id);
    const VectorKey known = find_vector_.executeStep() ? find_vector_.getColumn(0).getInt64() : 0;
    find_vector_.reset();
    if (known != 0) {
        return known;
    }
    int index = 0;
    insert_vector_.bind(++index, id);
    for (const FactValue& value : facts_of(vector)) {
        bind_value(insert_vector_, ++index, value);
    }
    insert_vector_.bind(++index, json);
    execute(insert_vector_);
    return database_.getLastInsertRowid();
}

// A text's key is its hash, so storing it needs no look-up.
std::int64_t ResultWriter::share_text(const std::string& text) {
    const auto key = static_cast<std::int64_t>(XXH3_64bits(text.data(), text.size()));
    insert_text_.bind(1, key);
    insert_text_.bind(2, text);
    execute(insert_text_);
    return key;
}

void ResultWriter::put(std::int64_t run, VectorKey key, const Result& result) {
    if (!result.output.empty()) {
        insert_output_.bind(1, result.output_key.value());
        insert_output_.bindNoCopy(2, result.output.data(), static_cast<int>(result.output.size()));
        execute(insert_output_);
    }
    int index = 0;
    insert_result_.bind(++index, run);
    insert_result_.bind(++index, key);
    for_each_field(result, [&]<typename Field>(const char* /*name*/, const Field& field) {
        if constexpr (std::is_same_v<Field, std::string>) {
            bind_value(insert_result_, ++index, field.empty() ? std::nullopt : std::optional(share_text(field)));
        } else {
            bind_value(insert_result_, ++index, field);
        }
    });
    execute(insert_result_);
}

void ResultWriter::withdraw(std::int64_t run, VectorKey key) {
    delete_result_.bind(1, run);
    delete_result_.bind(2, key);
    execute(delete_result_);
}

StoredVector find_vector(Database& database, std::string_view id_prefix) {
    if (id_prefix.empty() || id_prefix.find_first_not_of("0123456789abcdefABCDEF") != std::string_view::npos) {
        throw InputError(fmt::format("{} is not a vector id, which is 1 to 16 hex digits", quote(id_prefix)));
    }
    SQLite::Statement query(
        database, "SELECT key, id, vector FROM vectors WHERE id >= lower(?1) AND id < lower(?1) || 'g' LIMIT 2");
    query.bind(1, std::string(id_prefix));
    if (!query.executeStep()) {
        throw InputError(fmt::format("{} holds no vector with the id {}", database.getFilename(), quote(id_prefix)));
    }
    StoredVector found{query.getColumn(0).getInt64(), query.getColumn(1).getString(), query.getColumn(2).getString()};
    if (query.executeStep()) {
        throw InputError(fmt::format("the id {} is ambiguous: {} and {} both start so", quote(id_prefix), found.id,
                                     query.getColumn(1).getString()));
    }
    return found;
}

void for_each_result(Database& database, std::int64_t run, const std::function<void(const StoredResult&)>& take,
                     std::string_view where) {
    SQLite::Statement query(
        database, fmt::format("{} WHERE run = {} AND ({}\n) ORDER BY vector_key", select_results(), run, where));
    for (StoredResult stored; query.executeStep();) {
        read_result(query, stored);
        take(stored);
    }
}

std::vector<StoredResult> history_of(Database& database, VectorKey key) {
    SQLite::Statement query(database,
                            select_results() + " WHERE run IN (SELECT run FROM runs) AND vector_key = ? ORDER BY run");
    query.bind(1, key);
    std::vector<StoredResult> history;
    while (query.executeStep()) {
        read_result(query, history.emplace_back());
    }
    return history;
}

std::vector<std::string> vectors_before(Database& database, std::int64_t run, std::int64_t worker,
                                        std::int64_t position) {
    SQLite::Statement query(database,
                            "SELECT vector FROM facts WHERE run = ? AND worker = ? AND position < ? ORDER BY position");
    SQLite::bind(query, run, worker, position);
    std::vector<std::string> vectors;
    while (query.executeStep()) {
        vectors.push_back(query.getColumn(0).getString());
    }
    return vectors;
}

}  // namespace sweep
