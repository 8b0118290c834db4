#include "results/store/schema.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <type_traits>

#include <fmt/ranges.h>
#include "results/store/binding.h"
#include "results/store/result.h"
#include "sweeps/vector/facts.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

constexpr const char* kTables = R"(
CREATE TABLE runs (
    run INTEGER PRIMARY KEY AUTOINCREMENT, uuid TEXT NOT NULL UNIQUE, state TEXT NOT NULL,
    device TEXT NOT NULL, platform TEXT NOT NULL, chip TEXT NOT NULL, runtime TEXT NOT NULL, seed INTEGER NOT NULL,
    host TEXT NOT NULL, git_commit TEXT NOT NULL, tags TEXT NOT NULL, night TEXT NOT NULL,
    selection TEXT NOT NULL, partition_index INTEGER NOT NULL, partition_count INTEGER NOT NULL,
    planned INTEGER NOT NULL, settings TEXT NOT NULL, started_at TEXT NOT NULL, finished_at TEXT,
    arch TEXT NOT NULL, board TEXT NOT NULL, grid TEXT NOT NULL, runtime_commit TEXT NOT NULL, series TEXT NOT NULL,
    usable_l1_bytes INTEGER);
CREATE TABLE notes (run INTEGER NOT NULL, note TEXT NOT NULL);
CREATE TABLE parts (
    run INTEGER NOT NULL, partition_index INTEGER NOT NULL, partition_count INTEGER NOT NULL,
    uuid TEXT NOT NULL UNIQUE, host TEXT NOT NULL, whole INTEGER NOT NULL, settled INTEGER NOT NULL,
    results INTEGER NOT NULL, planned INTEGER NOT NULL, PRIMARY KEY (run, partition_index));
CREATE TABLE texts (key INTEGER PRIMARY KEY, text TEXT NOT NULL);
CREATE TABLE vectors (key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE{facts}, vector TEXT NOT NULL);
CREATE TABLE results (run INTEGER NOT NULL, vector_key INTEGER NOT NULL{fields},
    PRIMARY KEY (run, vector_key)) WITHOUT ROWID;
)";

// Tables that format 2 adds.
constexpr const char* kTriageTables = R"(
CREATE TABLE probes (
    run INTEGER NOT NULL, origin_key INTEGER NOT NULL, step INTEGER NOT NULL, vector_key INTEGER NOT NULL,
    role TEXT NOT NULL, status TEXT NOT NULL, stage TEXT, blame TEXT, message TEXT, wrong INTEGER, worst TEXT,
    damage TEXT, PRIMARY KEY (run, origin_key, step));
CREATE TABLE experiments (
    run INTEGER NOT NULL, origin_key INTEGER NOT NULL, condition TEXT NOT NULL, words TEXT, evidence TEXT,
    PRIMARY KEY (run, origin_key));
CREATE TABLE findings (
    run INTEGER NOT NULL, id TEXT NOT NULL, condition TEXT NOT NULL, status TEXT NOT NULL, blame TEXT,
    first_run INTEGER NOT NULL, first_time TEXT, first_commit TEXT, PRIMARY KEY (run, id));
)";

// What format 3 adds. A row of `findings` with no title only holds an identity, for later runs to inherit.
constexpr const char* kFormat3Tables = R"(
ALTER TABLE experiments ADD phrase TEXT;
ALTER TABLE findings ADD title TEXT;
ALTER TABLE findings ADD standing TEXT;
ALTER TABLE findings ADD evidence TEXT;
ALTER TABLE findings ADD words TEXT;
ALTER TABLE findings ADD phrase TEXT;
ALTER TABLE findings ADD figures TEXT;
CREATE TABLE finding_members (
    run INTEGER NOT NULL, vector_key INTEGER NOT NULL, finding TEXT NOT NULL,
    PRIMARY KEY (run, vector_key)) WITHOUT ROWID;
CREATE TABLE outputs (key INTEGER PRIMARY KEY, data BLOB NOT NULL);
)";

// CROSS JOIN fixes the order, so that a query about one run reads that run alone.
constexpr const char* kViews = R"(
DROP VIEW IF EXISTS facts;
DROP VIEW IF EXISTS pass_rates;
CREATE VIEW facts AS
    SELECT r.run, v.id{facts}{fields},
        (r.status NOT IN ('pass', 'invalid', 'not_run') OR r.unstable) AND r.expected IS NULL AS red,
        (SELECT device FROM runs WHERE run = r.run) AS device, (SELECT chip FROM runs WHERE run = r.run) AS chip,
        (SELECT runtime FROM runs WHERE run = r.run) AS runtime, v.vector, r.vector_key,
        (SELECT nullif(arch, '') FROM runs WHERE run = r.run) AS arch,
        (SELECT nullif(platform, '') FROM runs WHERE run = r.run) AS platform{newer_fields}
    FROM results r CROSS JOIN vectors v ON v.key = r.vector_key;
CREATE VIEW pass_rates AS
    SELECT run, op, device, sum(status = 'pass') AS passed, sum(status NOT IN ('invalid', 'not_run')) AS judged,
        1.0 * sum(status = 'pass') / nullif(sum(status NOT IN ('invalid', 'not_run')), 0) AS pass_rate,
        sum(status NOT IN ('pass', 'invalid', 'not_run')) AS failed, sum(status = 'invalid') AS invalid,
        sum(status = 'not_run') AS not_run, sum(red) AS red
    FROM facts GROUP BY run, op;
)";

std::string_view sql_type(FactType type) {
    if (type == FactType::kText) {
        return "TEXT";
    }
    return type == FactType::kReal ? "REAL" : "INTEGER";
}

void create_tables(Database& database) {
    std::string facts;
    for (const Fact& fact : vector_facts()) {
        facts += fmt::format(", {} {}", fact.name, sql_type(fact.type));
    }
    std::string fields;
    for (const ResultColumn& column : result_columns()) {
        fields += fmt::format(", {} {}", column.name, column.type);
    }
    database.exec(fmt::format(kTables, fmt::arg("facts", facts), fmt::arg("fields", fields)));
}

// Gives `vectors` a column for each fact that it lacks, and works it out from the stored JSON.
void add_missing_facts(Database& database) {
    std::vector<const Fact*> missing;
    std::vector<std::string> assignments;
    for (const Fact& fact : vector_facts()) {
        if (database
                .execAndGet(
                    fmt::format("SELECT count(*) FROM pragma_table_info('vectors') WHERE name = '{}'", fact.name))
                .getInt() == 0) {
            database.exec(fmt::format("ALTER TABLE vectors ADD {} {}", fact.name, sql_type(fact.type)));
            missing.push_back(&fact);
            assignments.push_back(fmt::format("{} = ?", fact.name));
        }
    }
    if (missing.empty()) {
        return;
    }
    SQLite::Statement update(database,
                             fmt::format("UPDATE vectors SET {} WHERE key = ?", fmt::join(assignments, ", ")));
    for (SQLite::Statement row(database, "SELECT key, vector FROM vectors"); row.executeStep();) {
        const Vector vector = parse_vector_text(row.getColumn(1).getString());
        const FactSource source{vector, vector.input_placement(), vector.output_placement()};
        int index = 0;
        for (const Fact* fact : missing) {
            bind_value(update, ++index, fact->of(source));
        }
        update.bind(++index, row.getColumn(0).getInt64());
        update.exec();
        update.reset();
    }
}

void create_views(Database& database) {
    // A released column keeps its place in the view, so what each format adds comes after all that the one before had.
    constexpr std::array<std::size_t, 2> kFactsOfFormats{56, 92};
    std::array<std::string, 3> facts;
    for (std::size_t index = 0; const Fact& fact : vector_facts()) {
        facts.at(std::ranges::upper_bound(kFactsOfFormats, index++) - kFactsOfFormats.begin()) +=
            fmt::format(", v.{}", fact.name);
    }
    constexpr std::array<std::size_t, 2> kFieldsOfFormats{31, 36};
    std::array<std::string, 3> fields;
    for (std::size_t index = 0; const ResultColumn& column : result_columns()) {
        fields.at(std::ranges::upper_bound(kFieldsOfFormats, index++) - kFieldsOfFormats.begin()) +=
            column.is_shared_text ? fmt::format(", (SELECT text FROM texts WHERE key = r.{0}) AS {0}", column.name)
                                  : fmt::format(", r.{}", column.name);
    }
    database.exec(fmt::format(kViews, fmt::arg("facts", facts[0]), fmt::arg("fields", fields[0]),
                              fmt::arg("newer_fields", fields[1] + facts[1] + fields[2] + facts[2])));
}

// Format 1 took any device with a large enough grid for an n150, so only a Blackhole's name tells its architecture.
// It gave the cause of a `not_run` only as a sentence.
constexpr const char* kToFormat2 = R"(
ALTER TABLE runs ADD arch TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD board TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD grid TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD runtime_commit TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD series TEXT NOT NULL DEFAULT '';
ALTER TABLE runs ADD usable_l1_bytes INTEGER;
UPDATE runs SET arch = 'wormhole' WHERE device = 'model' AND chip IN ('n150', 'n300');
UPDATE runs SET arch = 'blackhole' WHERE chip GLOB 'blackhole*';
ALTER TABLE results ADD not_run_cause TEXT;
ALTER TABLE results ADD blame TEXT;
ALTER TABLE results ADD lost INTEGER;
ALTER TABLE results ADD accuracy INTEGER;
ALTER TABLE results ADD kernels_ready INTEGER;
UPDATE results SET not_run_cause = (
    SELECT CASE
        WHEN text GLOB 'the budget ran out*' THEN 'budget'
        WHEN text GLOB 'the simulator lacks a feature*' THEN 'simulator'
        WHEN text GLOB 'held back*' THEN 'held_back'
        WHEN text GLOB 'the device was*' THEN 'device'
        WHEN text GLOB 'the harness failed*' THEN 'harness' END
    FROM texts WHERE key = message)
WHERE status = 'not_run';
)";

constexpr const char* kToFormat3 = R"(
ALTER TABLE results ADD output_hash INTEGER;
ALTER TABLE results ADD output_key INTEGER;
ALTER TABLE results ADD kernels INTEGER;
ALTER TABLE results ADD instructions_per_tile INTEGER;
ALTER TABLE results ADD carried_from INTEGER;
)";

constexpr const char* kToFormat4 = "ALTER TABLE results ADD call_sites INTEGER";

// What takes a file to one version from the one before.
struct Migration {
    // To `runs` and `results`, which a new file has at the newest version directly.
    const char* changes;
    // What a new file gets too.
    const char* additions;
};

constexpr auto kMigrations = std::to_array<Migration>({{kToFormat2, kTriageTables},
                                                       {kToFormat3, kFormat3Tables},
                                                       {kToFormat4, ""},
                                                       // Format 5 adds only facts.
                                                       {"", ""}});

}  // namespace

int schema_version() {
    return 1 + static_cast<int>(kMigrations.size());
}

void migrate(Database& database, int from_version) {
    if (from_version == 0) {
        create_tables(database);
    }
    for (const auto& [changes, additions] : std::span(kMigrations).subspan(std::max(from_version, 1) - 1)) {
        database.exec(from_version == 0 ? "" : changes);
        database.exec(additions);
    }
    add_missing_facts(database);
    create_views(database);
    database.exec(fmt::format("PRAGMA user_version = {}", schema_version()));
}

const std::vector<ResultColumn>& result_columns() {
    static const std::vector<ResultColumn> columns = [] {
        std::vector<ResultColumn> list;
        const Result sample;
        for_each_field(sample, [&]<typename Field>(const char* name, const Field& /*field*/) {
            const char* type = "INTEGER";
            if constexpr (std::is_enum_v<Field> || requires { requires std::is_enum_v<typename Field::value_type>; }) {
                type = "TEXT";
            } else if constexpr (std::is_same_v<Field, std::optional<double>>) {
                type = "REAL";
            }
            list.push_back({name, type, std::is_same_v<Field, std::string>});
        });
        return list;
    }();
    return columns;
}

}  // namespace sweep
