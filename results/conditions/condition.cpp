#include "results/conditions/condition.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <set>
#include <unordered_map>
#include <utility>

#include "results/conditions/condition_facts.h"
#include "results/store/database.h"
#include "shard_spec/error.h"

namespace sweep {
namespace {

// One statement evaluates this many conditions, and gives a bit for each.
constexpr std::size_t kBatchSize = 64;
// For a whole list.
constexpr std::size_t kMaxRememberedBytes = std::size_t{32} << 20U;
constexpr std::size_t kBytesPerAnswer = 96;

// An empty table with the view's columns, against which SQLite says what a condition reads.
constexpr std::string_view kColumnsTable = "columns of facts";
// Notes that the condition with the given bit holds.
constexpr const char* kMarkFunction = "mark_holding";

struct Parsed {
    std::string sql;
    // Indices into fact_columns().
    std::set<std::size_t> columns{};
    bool is_random = false;
};

struct Batch {
    std::vector<std::size_t> conditions{};
    std::vector<std::size_t> columns{};
    std::unique_ptr<SQLite::Statement> query{};
    bool remembers = true;
    std::unordered_map<std::string, std::uint64_t> answers{};
    std::size_t remembered_bytes = 0;
};

[[noreturn]] void fail(std::string_view sql, std::string_view cause) {
    throw InputError(fmt::format("bad condition {}: {}", quote(sql), cause));
}

template <typename Number>
void append_bytes(std::string& key, Number number) {
    key.append(reinterpret_cast<const char*>(&number), sizeof number);
}

void append_value(std::string& key, const FactValue& value) {
    key += static_cast<char>(value.index());
    if (const auto* text = std::get_if<std::string>(&value)) {
        append_bytes(key, static_cast<std::uint32_t>(text->size()));
        key += *text;
    } else if (const auto* count = std::get_if<std::int64_t>(&value)) {
        append_bytes(key, *count);
    } else if (const auto* real = std::get_if<double>(&value)) {
        append_bytes(key, *real);
    }
}

void bind_fact(SQLite::Statement& query, int index, const FactValue& value) {
    if (const auto* text = std::get_if<std::string>(&value)) {
        query.bindNoCopy(index, *text);
    } else if (const auto* count = std::get_if<std::int64_t>(&value)) {
        query.bind(index, *count);
    } else if (const auto* real = std::get_if<double>(&value)) {
        query.bind(index, *real);
    } else {
        query.bind(index);
    }
}

}  // namespace

// The database is in memory and has no rows, so there is nothing for a condition to read but its parameters.
struct ConditionList::Prepared {
    Scope scope;
    Database database{":memory:", SQLite::OPEN_READWRITE | SQLite::OPEN_NOMUTEX};
    std::vector<Parsed> conditions{};
    // The condition that SQLite is parsing for the first time.
    Parsed* parsing = nullptr;

    // These follow from `conditions`, and are made when they are first needed.
    std::vector<Batch> batches{};
    std::vector<std::size_t> wanted{};

    std::vector<FactValue> values{};
    std::string key{};
    std::uint64_t marks = 0;
    bool out_of_steps = false;

    int authorize(int action, const char* table, const char* name) const;
    Batch make_batch(std::span<const std::size_t> members);
    void make_batches();
    std::uint64_t evaluate(const Batch& batch);
    std::uint64_t recall_or_evaluate(Batch& batch);
};

int ConditionList::Prepared::authorize(int action, const char* table, const char* name) const {
    if (parsing == nullptr || name == nullptr) {
        return SQLITE_OK;
    }
    if (action == SQLITE_FUNCTION) {
        parsing->is_random = parsing->is_random || std::string_view(name).starts_with("random");
        return std::string_view(name) == kMarkFunction ? SQLITE_DENY : SQLITE_OK;
    }
    if (action == SQLITE_READ && table == kColumnsTable) {
        const std::span<const FactColumn> columns = fact_columns(scope);
        if (const auto found = std::ranges::find(columns, name, &FactColumn::name); found != columns.end()) {
            parsing->columns.insert(found - columns.begin());
        }
    }
    return SQLITE_OK;
}

Batch ConditionList::Prepared::make_batch(std::span<const std::size_t> members) {
    Batch batch{.conditions = {members.begin(), members.end()}};
    std::set<std::size_t> columns;
    std::string cases;
    for (std::size_t bit = 0; bit < members.size(); ++bit) {
        const Parsed& condition = conditions[members[bit]];
        columns.insert(condition.columns.begin(), condition.columns.end());
        batch.remembers = batch.remembers && !condition.is_random;
        // The function returns NULL, so every case is tried.
        cases += fmt::format(" WHEN ({}\n) AND {}({}) THEN 0", condition.sql, kMarkFunction, bit);
    }
    batch.columns.assign(columns.begin(), columns.end());
    std::string row = "NULL";
    for (const std::size_t index : batch.columns) {
        const auto& [name, type] = fact_columns(scope)[index];
        // A cast has the affinity of a column of that type.
        row += type.empty() ? fmt::format(", ? AS {}", name) : fmt::format(", CAST(? AS {}) AS {}", type, name);
        batch.remembers = batch.remembers && name != "id" && name != "vector";  // They never come again.
    }
    try {
        batch.query = std::make_unique<SQLite::Statement>(
            database, fmt::format("SELECT CASE{} END FROM (SELECT {}) AS facts", cases, row));
    } catch (const SQLite::Exception& error) {
        if (members.size() == 1) {
            fail(conditions[members.front()].sql, error.what());
        }
        for (std::size_t bit = 0; bit < members.size(); ++bit) {
            make_batch(members.subspan(bit, 1));  // Names the one at fault.
        }
        throw;
    }
    return batch;
}

void ConditionList::Prepared::make_batches() {
    // Conditions that read the same facts go together, so that a batch reads few and its answers recur.
    std::vector<std::size_t> order(conditions.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, [&](std::size_t left, std::size_t right) {
        return conditions[left].columns < conditions[right].columns;
    });
    std::vector<Batch> made;
    std::set<std::size_t> columns;
    for (std::size_t first = 0; first < order.size(); first += kBatchSize) {
        made.push_back(make_batch(std::span(order).subspan(first, std::min(kBatchSize, order.size() - first))));
        columns.insert(made.back().columns.begin(), made.back().columns.end());
    }
    batches = std::move(made);
    wanted.assign(columns.begin(), columns.end());
}

std::uint64_t ConditionList::Prepared::evaluate(const Batch& batch) {
    SQLite::Statement& query = *batch.query;
    for (int index = 0; const std::size_t column : batch.columns) {
        bind_fact(query, ++index, values[column]);
    }
    marks = 0;
    out_of_steps = false;
    const int code = query.tryExecuteStep();
    const std::string cause = code == SQLITE_ROW ? "" : query.getErrorMsg();
    query.tryReset();
    if (code == SQLITE_ROW) {
        return marks;
    }
    if (batch.conditions.size() == 1) {
        fail(conditions[batch.conditions.front()].sql,
             code == SQLITE_INTERRUPT ? "it takes too long to evaluate" : cause);
    }
    // Alone, the one at fault is named, and each has the whole limit on instructions.
    std::uint64_t answer = 0;
    for (std::size_t bit = 0; bit < batch.conditions.size(); ++bit) {
        answer |= evaluate(make_batch(std::span(batch.conditions).subspan(bit, 1))) << bit;
    }
    return answer;
}

std::uint64_t ConditionList::Prepared::recall_or_evaluate(Batch& batch) {
    if (!batch.remembers) {
        return evaluate(batch);
    }
    key.clear();
    for (const std::size_t column : batch.columns) {
        append_value(key, values[column]);
    }
    if (const auto known = batch.answers.find(key); known != batch.answers.end()) {
        return known->second;
    }
    if (batch.remembered_bytes > kMaxRememberedBytes / batches.size()) {
        batch.answers.clear();
        batch.remembered_bytes = 0;
    }
    batch.remembered_bytes += key.size() + kBytesPerAnswer;
    return batch.answers.emplace(key, evaluate(batch)).first->second;
}

ConditionList::ConditionList(Scope scope) : prepared_(new Prepared{scope}) {
    std::vector<std::string_view> names;
    std::ranges::transform(fact_columns(scope), std::back_inserter(names),
                           [](const FactColumn& column) { return std::string_view(column.name); });
    prepared_->values.resize(names.size());
    Database& database = prepared_->database;
    database.exec(
        fmt::format("CREATE TABLE [{}] ({}, PRIMARY KEY (id)) WITHOUT ROWID", kColumnsTable, fmt::join(names, ", ")));
    database.createFunction(
        kMarkFunction, 1, false, prepared_.get(), [](sqlite3_context* call, int /*count*/, sqlite3_value** bit) {
            static_cast<Prepared*>(sqlite3_user_data(call))->marks |= std::uint64_t{1} << sqlite3_value_int(*bit);
        });
    sqlite3_set_authorizer(
        database.getHandle(),
        [](void* state, int action, const char* table, const char* name, const char* /*schema*/, const char* /*view*/) {
            return static_cast<Prepared*>(state)->authorize(action, table, name);
        },
        prepared_.get());
    // SQLite counts across evaluations, so it takes two calls within one to show that it is too long.
    sqlite3_progress_handler(
        database.getHandle(), kMaxInstructions,
        [](void* state) { return std::exchange(static_cast<Prepared*>(state)->out_of_steps, true) ? 1 : 0; },
        prepared_.get());
}

ConditionList::ConditionList(ConditionList&&) noexcept = default;
ConditionList& ConditionList::operator=(ConditionList&&) noexcept = default;
ConditionList::~ConditionList() = default;

std::size_t ConditionList::add(const std::string& sql) {
    Parsed parsed{sql};
    const std::string select = fmt::format("SELECT 1 FROM [{}] AS facts WHERE ", kColumnsTable);
    std::string cause;
    prepared_->parsing = &parsed;
    try {
        // Only a single expression is valid both bare and in brackets.
        const SQLite::Statement bare(prepared_->database, select + sql);
        // A statement that ends early, at a semicolon, leaves the rest unread.
        const SQLite::Statement whole(prepared_->database, fmt::format("{}({}\n) AND :last", select, sql));
        if (whole.getBindParameterCount() != 1 || bare.getBindParameterCount() != 0) {
            cause = "it must be one expression, with no parameters";
        }
    } catch (const SQLite::Exception& error) {
        cause = error.what();
    }
    prepared_->parsing = nullptr;
    if (constexpr std::string_view kNoColumn = "no such column: "; cause.starts_with(kNoColumn)) {
        std::vector<std::string_view> names;
        for (const FactColumn& column : fact_columns(prepared_->scope)) {
            names.emplace_back(column.name);
        }
        throw_unknown(prepared_->scope == Scope::kVector ? "fact about a vector" : "fact",
                      cause.substr(kNoColumn.size()), names);
    }
    if (!cause.empty()) {
        fail(sql, cause);
    }
    prepared_->batches.clear();
    prepared_->conditions.push_back(std::move(parsed));
    return prepared_->conditions.size() - 1;
}

bool ConditionList::reads(std::string_view name) const {
    const std::span<const FactColumn> columns = fact_columns(prepared_->scope);
    const std::size_t index = std::ranges::find(columns, name, &FactColumn::name) - columns.begin();
    return std::ranges::any_of(prepared_->conditions,
                               [&](const Parsed& condition) { return condition.columns.contains(index); });
}

std::vector<std::size_t> ConditionList::holding(const Vector& vector, const RunFacts& run, const Result& result) const {
    Prepared& list = *prepared_;
    std::vector<std::size_t> indices;
    if (list.conditions.empty()) {
        return indices;
    }
    if (list.batches.empty()) {
        list.make_batches();
    }
    compute_facts(list.wanted, vector, run, result, list.values);
    for (Batch& batch : list.batches) {
        for (std::uint64_t bits = list.recall_or_evaluate(batch); bits != 0; bits &= bits - 1) {
            indices.push_back(batch.conditions[std::countr_zero(bits)]);
        }
    }
    std::ranges::sort(indices);
    return indices;
}

std::string sql_literal(const FactValue& value) {
    return std::visit(
        []<typename Held>(const Held& held) -> std::string {
            if constexpr (std::is_same_v<Held, std::monostate>) {
                return "NULL";
            } else if constexpr (std::is_same_v<Held, std::string>) {
                const std::unique_ptr<char, void (*)(void*)> text(sqlite3_mprintf("%Q", held.c_str()), sqlite3_free);
                return text.get();
            } else {
                return fmt::format("{}", held);
            }
        },
        value);
}

}  // namespace sweep
