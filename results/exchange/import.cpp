#include "results/exchange/import.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <unordered_map>

#include "kernels/ops/catalogue.h"
#include "results/exchange/result_json.h"
#include "results/exchange/tt_metal_import.h"
#include "results/reports/rates.h"
#include "results/store/schema.h"
#include "shard_spec/error.h"
#include "sweeps/import/foreign_file.h"
#include "sweeps/import/tt_metal_vectors.h"
#include "sweeps/json/json_records.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

constexpr std::size_t kMaxResults = 5'000'000;

// Holds what has been read in a temporary database, which spills to disk.
class Staging {
public:
    Staging() : writer_(with_tables(database_)) {}

    void put(const Vector& vector, const Result& result) {
        const VectorKey key = writer_.add_vector(vector);
        const auto [entry, is_new] = statuses_.emplace(key, result.status);
        repeats_ += is_new ? 0 : 1;
        disagreements_ += std::exchange(entry->second, result.status) != result.status ? 1 : 0;
        if (statuses_.size() > kMaxResults) {
            throw InputError(fmt::format("an import holds at most {} results", with_commas(kMaxResults)));
        }
        writer_.put(kRun, key, result);
    }

    void copy_to(Database& database, std::int64_t run) {
        ResultWriter writer(database);
        for_each_result(database_, kRun, [&](const StoredResult& stored) {
            writer.put(run, writer.add_vector(parse_vector_text(stored.vector.json)), stored.result);
        });
        if (repeats_ > 0) {
            add_note(database, run,
                     fmt::format("results for a vector that already had one: {}, of which {} with another status; "
                                 "the last of each is kept",
                                 with_commas(repeats_), with_commas(disagreements_)));
        }
    }

    std::int64_t size() const { return std::ssize(statuses_); }

private:
    static Database& with_tables(Database& database) {
        database.exec("PRAGMA cache_size = -65536; BEGIN");
        migrate(database, 0);
        return database;
    }

    static constexpr std::int64_t kRun = 1;
    Database database_{"", SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE | SQLite::OPEN_NOMUTEX};
    ResultWriter writer_;
    std::unordered_map<VectorKey, Status> statuses_;
    std::int64_t repeats_ = 0;
    std::int64_t disagreements_ = 0;
};

// A run has one device, so that the model's result is never counted as a card's.
void learn_run(const Json& line, const Run& chosen, Run& run) {
    for (const auto& [name, field] : kRunFields) {
        const Json* value = optional_key(line, name);
        if (value == nullptr || !(chosen.*field).empty() || as_text(*value, name).empty()) {
            continue;
        }
        const std::string& text = as_text(*value, name);
        if (!(run.*field).empty() && run.*field != text) {
            throw InputError(fmt::format("the {} is {} here but {} before; import them as separate runs", name,
                                         quote(text), quote(run.*field)));
        }
        run.*field = text;
    }
    if (const Json* bytes = optional_key(line, kUsableL1Field)) {
        run.usable_l1_bytes = as_integer(*bytes, kUsableL1Field, 0, std::numeric_limits<std::int32_t>::max());
    }
}

// Empty unless SQLite can read it as a time.
std::string in_utc(Database& database, const std::string& time) {
    SQLite::Statement query(database, "SELECT strftime('%Y-%m-%dT%H:%M:%SZ', ?)");
    query.bind(1, time);
    query.executeStep();
    return query.getColumn(0).getString();
}

}  // namespace

Run import_results(const ImportRequest& request, const std::filesystem::path& database_path) {
    Staging staging;
    Run run = request.run;
    TtMetalImport tt_metal;
    for (const std::string& path : request.vector_files) {
        tt_metal.add_vectors(path);
    }
    std::vector<std::filesystem::path> result_files;
    bool has_many_modules = request.files.size() > 1;
    for (const std::string& path : request.files) {
        for (const std::filesystem::path& file : json_files(path)) {
            refuse_foreign_file(file);
            const TtMetalFile kind = tt_metal_file_kind(file);
            if (kind == TtMetalFile::kTrace || kind == TtMetalFile::kOpList || kind == TtMetalFile::kTraceParams) {
                throw InputError(file.string() +
                                 ": it holds calls and no results; run them with `sweep run --vectors`");
            }
            has_many_modules = has_many_modules || file != path;
            if (!is_tt_metal_results(file) && kind != TtMetalFile::kNone) {
                tt_metal.add_vectors(file);
            } else {
                result_files.push_back(file);
            }
        }
    }
    const auto take_line = [&](const Json& line) {
        required_key(line, "a result", "vector");
        learn_run(line, request.run, run);
        // Only its id shows that an unknown op is a user's own, and not a misspelt one.
        const Vector vector = parse_vector(line, {.is_stored = true});
        if (vector.op->origin == Origin::kStored && line.value("id", Json()) != id_text(vector_id(vector))) {
            find_op(vector.op->name);
        }
        staging.put(vector, parse_result(line));
    };
    for (const std::filesystem::path& file : result_files) {
        if (is_tt_metal_results(file)) {
            tt_metal.read(file, has_many_modules ? BadRecords::kLeaveOut : BadRecords::kRefuse, take_line, run);
        } else {
            read_json_lines(file, take_line);
        }
    }
    if (staging.size() == 0) {
        std::vector<std::string> causes = tt_metal.remarks();
        causes.insert(causes.begin(), fmt::format("{}: no result to import", fmt::join(request.files, ", ")));
        throw InputError(fmt::format("{}", fmt::join(causes, "; ")));
    }

    Database database = open_database(database_path, Access::kCreate);
    WriteTransaction transaction(database);
    run.device = run.device.empty() ? "imported" : run.device;
    run.planned = staging.size();
    run.started_at = in_utc(database, run.started_at);
    create_run(database, run);
    for (const std::string& remark : tt_metal.remarks()) {
        add_note(database, run.number, remark);
    }
    staging.copy_to(database, run.number);
    set_run_state(database, run.number,
                  count_lost(database, run.number) > 0 ? RunState::kIncomplete : RunState::kFinished);
    transaction.commit();
    return find_run(database, run.number);
}

}  // namespace sweep
