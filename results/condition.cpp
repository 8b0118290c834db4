#include "results/condition.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "results/binding.h"
#include "results/schema.h"
#include "shard_spec/error.h"

namespace sweep {
namespace {

std::vector<std::string> column_names(Condition::Scope scope) {
    std::vector<std::string> names{"id", "vector", "device", "chip", "runtime", "arch", "platform"};
    for (const Fact& fact : vector_facts()) {
        names.emplace_back(fact.name);
    }
    if (scope == Condition::Scope::kResult) {
        std::ranges::transform(result_columns(), std::back_inserter(names), &ResultColumn::name);
        names.emplace_back("red");
    }
    return names;
}

}  // namespace

// The database is empty and in memory, so there is nothing for a condition to read or change but its parameters.
struct Condition::Prepared {
    std::string sql;
    Scope scope;
    Database database{":memory:", SQLite::OPEN_READONLY};
    std::optional<SQLite::Statement> query{};
    bool out_of_steps = false;

    [[noreturn]] void fail(std::string_view cause) const {
        throw InputError(fmt::format("bad condition {}: {}", quote(sql), cause));
    }
};

Condition::Condition(const std::string& sql, Scope scope) : prepared_(new Prepared{sql, scope}) {
    const std::vector<std::string> names = column_names(scope);
    const std::string select =
        fmt::format("SELECT 1 FROM (SELECT ? AS {}) AS facts WHERE ", fmt::join(names, ", ? AS "));
    try {
        // Only a single expression is valid both bare and in brackets.
        const SQLite::Statement bare(prepared_->database, select + sql);
        prepared_->query.emplace(prepared_->database, fmt::format("{}({}\n)", select, sql));
        // A statement that ends early, at a semicolon, leaves the rest unread.
        const SQLite::Statement whole(prepared_->database, fmt::format("{}({}\n) AND :last", select, sql));
        if (whole.getBindParameterCount() != std::ssize(names) + 1) {
            prepared_->fail("it must be one expression, with no parameters");
        }
    } catch (const SQLite::Exception& error) {
        constexpr std::string_view kNoColumn = "no such column: ";
        if (const std::string_view cause = error.what(); cause.starts_with(kNoColumn)) {
            throw_unknown(scope == Scope::kVector ? "fact about a vector" : "fact", cause.substr(kNoColumn.size()),
                          std::vector<std::string_view>(names.begin(), names.end()));
        }
        prepared_->fail(error.what());
    }
    // SQLite counts across evaluations, so it takes two calls within one to show that it is too long.
    sqlite3_progress_handler(
        prepared_->database.getHandle(), kMaxInstructions,
        [](void* state) { return std::exchange(static_cast<Prepared*>(state)->out_of_steps, true) ? 1 : 0; },
        prepared_.get());
}

Condition::Condition(Condition&&) noexcept = default;
Condition& Condition::operator=(Condition&&) noexcept = default;
Condition::~Condition() = default;

bool Condition::holds(const Vector& vector, const RunFacts& run, const Result& result) const {
    SQLite::Statement& query = prepared_->query.value();
    query.tryReset();
    prepared_->out_of_steps = false;
    int index = 0;
    const auto bind = [&](const auto& value) { bind_value(query, ++index, value); };
    const std::string json = canonical_json(vector);
    for (const std::string& text :
         {id_text(vector_id(json)), json, run.device, run.chip, run.runtime, run.arch, run.platform}) {
        bind(text);
    }
    std::ranges::for_each(facts_of(vector), bind);
    if (prepared_->scope == Scope::kResult) {
        for_each_field(result, [&](const char* /*name*/, const auto& field) { bind(field); });
        bind(result.is_red());
    }
    try {
        return query.executeStep();
    } catch (const SQLite::Exception& error) {
        prepared_->fail(error.getErrorCode() == SQLITE_INTERRUPT ? "it takes too long to evaluate" : error.what());
    }
}

}  // namespace sweep
