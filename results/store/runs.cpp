#include "results/store/runs.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <sstream>
#include "results/store/binding.h"
#include "shard_spec/chip.h"
#include "shard_spec/error.h"
#include "sweeps/json/json_input.h"

namespace sweep {
namespace {

constexpr std::string_view kNow = "strftime('%Y-%m-%dT%H:%M:%SZ')";
constexpr std::string_view kRandomUuid =
    "lower(hex(randomblob(4)) || '-' || hex(randomblob(2)) || '-4' || substr(hex(randomblob(2)), 2) || '-a' || "
    "substr(hex(randomblob(2)), 2) || '-' || hex(randomblob(6)))";

Run read_run(SQLite::Statement& row) {
    const auto text = [&](const char* name) { return row.getColumn(name).getString(); };
    std::optional<std::int64_t> usable_l1_bytes;
    read_value(row.getColumn("usable_l1_bytes"), usable_l1_bytes);
    return {.number = row.getColumn("run").getInt64(),
            .uuid = text("uuid"),
            .state = parse_name<RunState>("run state", text("state")),
            .device = text("device"),
            .platform = text("platform"),
            .arch = text("arch"),
            .board = text("board"),
            .grid = text("grid"),
            .usable_l1_bytes = usable_l1_bytes,
            .runtime = text("runtime"),
            .runtime_commit = text("runtime_commit"),
            .chip = text("chip"),
            .series = text("series"),
            .seed = row.getColumn("seed").getInt64(),
            .host = text("host"),
            .git_commit = text("git_commit"),
            .tags = parse_json(text("tags")),
            .night = text("night"),
            .selection = text("selection"),
            .partition_index = row.getColumn("partition_index"),
            .partition_count = row.getColumn("partition_count"),
            .planned = row.getColumn("planned").getInt64(),
            .settings = parse_json(text("settings")),
            .started_at = text("started_at"),
            .finished_at = text("finished_at")};
}

}  // namespace

std::string shell_word(std::string_view text) {
    constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/:@";
    if (!text.empty() && text.find_first_not_of(kPlain) == std::string_view::npos) {
        return std::string(text);
    }
    std::string word = "'";
    for (const char letter : text) {
        word += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    }
    return word + "'";
}

void create_run(Database& database, Run& run) {
    SQLite::Statement insert(
        database,
        fmt::format("INSERT INTO runs VALUES (NULL, coalesce(nullif(?, ''), {}), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, "
                    "?, ?, ?, ?, ?, coalesce(nullif(?, ''), {}), nullif(?, ''), ?, ?, ?, ?, ?, ?)",
                    kRandomUuid, kNow));
    int index = 0;
    const auto bind_all = [&](const auto&... values) { (insert.bind(++index, values), ...); };
    bind_all(run.uuid, std::string(name_of(run.state)), run.device, run.platform, run.chip, run.runtime, run.seed,
             run.host, run.git_commit, dump_json(run.tags), run.night, run.selection, run.partition_index,
             run.partition_count, run.planned, dump_json(run.settings), run.started_at, run.finished_at, run.arch,
             run.board, run.grid, run.runtime_commit, run.series);
    bind_value(insert, ++index, run.usable_l1_bytes);
    insert.exec();
    run = find_run(database, database.getLastInsertRowid());
}

void set_run_state(Database& database, std::int64_t run, RunState state) {
    SQLite::Statement update(
        database,
        fmt::format("UPDATE runs SET state = ?1, finished_at = iif(?1 = 'running', NULL, {}) WHERE run = ?2", kNow));
    update.bind(1, std::string(name_of(state)));
    update.bind(2, run);
    update.exec();
}

double seconds_taken(Database& database, const Run& run) {
    return database
        .execAndGet(fmt::format(
            "SELECT 86400 * (julianday(finished_at) - julianday(started_at)) FROM runs WHERE run = {}", run.number))
        .getDouble();
}

Run find_run(Database& database, std::optional<std::int64_t> number) {
    SQLite::Statement query(database, "SELECT * FROM runs WHERE run = coalesce(?, (SELECT max(run) FROM runs))");
    if (number) {
        query.bind(1, *number);
    }
    if (!query.executeStep()) {
        throw InputError(fmt::format("{} holds no run{}", database.getFilename(),
                                     number ? fmt::format(" {}", *number) : std::string()));
    }
    return read_run(query);
}

std::vector<Run> all_runs(Database& database) {
    std::vector<Run> runs;
    for (SQLite::Statement query(database, "SELECT * FROM runs ORDER BY run"); query.executeStep();) {
        runs.push_back(read_run(query));
    }
    return runs;
}

void add_note(Database& database, std::int64_t run, const std::string& note) {
    SQLite::Statement insert(database, "INSERT INTO notes VALUES (?, ?)");
    insert.bind(1, run);
    insert.bind(2, note);
    insert.exec();
}

std::vector<std::string> run_notes(Database& database, std::int64_t run) {
    SQLite::Statement query(database, "SELECT note FROM notes WHERE run = ? ORDER BY rowid");
    query.bind(1, run);
    std::vector<std::string> notes;
    while (query.executeStep()) {
        notes.push_back(query.getColumn(0).getString());
    }
    return notes;
}

std::string target_name(const Run& run) {
    const auto drawn = std::ranges::find(chips(), run.chip, &Chip::name);
    if (run.device != "model" && !run.board.empty()) {
        return run.board;
    }
    return run.arch.empty() || (drawn != chips().end() && drawn->arch == run.arch) ? run.chip : run.arch;
}

std::string describe_device(const Run& run) {
    const std::string series = run.series.empty() ? "" : ", series " + run.series;
    if (run.device == "model") {
        const auto fault = run.settings.find("fault");
        return fmt::format("the built-in model of {}{} (no hardware ran){}", run.chip.empty() ? "chip" : run.chip,
                           fault == run.settings.end() ? "" : " with the planted fault " + fault->second, series);
    }
    std::string text = run.runtime.empty() ? run.device : run.device + " " + run.runtime;
    std::string target = run.arch == "wormhole" ? "Wormhole" : run.arch == "blackhole" ? "Blackhole" : run.arch;
    if (!run.board.empty() && !equal_ignoring_case(run.board, run.arch)) {
        target += (target.empty() ? "" : " ") + run.board;
    }
    const bool name_chip = !target.empty() && !run.chip.empty() && !equal_ignoring_case(run.chip, run.board) &&
                           !equal_ignoring_case(run.chip, run.arch);
    if (!target.empty() || !run.chip.empty()) {
        text += " on " + (target.empty() ? run.chip : target);
    }
    if (!run.platform.empty()) {
        text += fmt::format(" ({})", run.platform == "mock" ? "mock device: no hardware ran" : run.platform);
    }
    return text + (name_chip ? ", with vectors drawn for " + run.chip : "") + series;
}

std::string rerun_line(const Run& run, std::string_view id, const std::string& database) {
    constexpr std::size_t kIdDigits = 12;  // Enough to stay unique among millions of vectors.
    std::string line = "sweep run --vector " + shell_word(id.substr(0, kIdDigits));
    const auto add = [&](std::string_view flag, std::string_view value, std::string_view default_value) {
        if (!value.empty() && value != default_value) {
            line += fmt::format(" --{}{}{}", flag, value.starts_with('-') ? '=' : ' ', shell_word(value));
        }
    };
    // An import from an unnamed device speaks of a real runtime, not of the model.
    add("device", run.device == "model" ? "model" : "ttnn", "");
    // A real device would choose its own chip.
    add("chip", run.chip, run.device == "model" ? chips().front().name : "");
    add("series", run.series, "");
    for (const char* flag : {"python", "simulator", "fault", "verdict", "suite", "runtime", "allow"}) {
        if (const auto setting = run.settings.find(flag); setting != run.settings.end()) {
            add(flag, setting->second, "");
        }
    }
    if (const auto files = run.settings.find("ops"); files != run.settings.end()) {
        std::istringstream lines(files->second);
        for (std::string file; std::getline(lines, file);) {
            add("ops", file, "");
        }
    }
    add("db", database, kDefaultDatabase);
    return line;
}

}  // namespace sweep
