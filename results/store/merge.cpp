#include "results/store/merge.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "results/reports/rates.h"
#include "results/store/outputs.h"
#include "results/store/part.h"
#include "results/store/probes.h"
#include "results/store/regressions.h"
#include "results/store/simulator_record.h"
#include "results/store/store.h"
#include "shard_spec/error.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

// By partition index.
using Parts = std::map<int, Part>;

// Notes that start so are written anew by each merge.
constexpr std::string_view kGapNote = "merge: ";

template <typename... Values>
SQLite::Statement statement(Database& database, const char* sql, const Values&... values) {
    SQLite::Statement prepared(database, sql);
    int index = 0;
    (prepared.bind(++index, values), ...);
    return prepared;
}

// Of two copies of one part, the one that got further.
auto progress(const Part& part) {
    return std::tuple(part.is_whole(), part.settled, part.results);
}

Parts gather(const std::vector<std::string>& files, const std::filesystem::path& destination) {
    Parts parts;
    for (const std::string& file : files) {
        for (Part& part : read_parts(file, destination)) {
            for (const auto& [index, other] : parts) {
                std::string difference = difference_between(other.run, part.run);
                if (difference.empty() && index == part.run.partition_index && other.run.uuid != part.run.uuid) {
                    difference =
                        fmt::format("both are part {}/{}, with different UUIDs", index, part.run.partition_count);
                }
                if (!difference.empty()) {
                    throw InputError(
                        fmt::format("{} and {} are parts of different runs: {}", other.file(), file, difference));
                }
            }
            Part& kept = parts[part.run.partition_index];
            if (!kept.database || progress(part) > progress(kept)) {
                kept = std::move(part);
            }
        }
    }
    return parts;
}

// What the `parts` table knows of a part that was merged.
struct Slot {
    std::string uuid;
    bool whole;
    std::int64_t settled;
    std::int64_t results;
    std::int64_t planned;
};

std::map<int, Slot> slots_of(Database& database, std::int64_t run) {
    std::map<int, Slot> slots;
    SQLite::Statement row = statement(
        database, "SELECT partition_index, uuid, whole, settled, results, planned FROM parts WHERE run = ?", run);
    while (row.executeStep()) {
        slots[row.getColumn(0).getInt()] = {row.getColumn(1).getString(), row.getColumn(2).getInt() != 0,
                                            row.getColumn(3).getInt64(), row.getColumn(4).getInt64(),
                                            row.getColumn(5).getInt64()};
    }
    return slots;
}

// The run that already has one of the parts.
std::optional<std::int64_t> run_holding(Database& database, const Parts& parts) {
    std::optional<std::int64_t> found;
    for (const auto& [index, part] : parts) {
        SQLite::Statement row = statement(database, "SELECT run FROM parts WHERE uuid = ?", part.run.uuid);
        if (!row.executeStep()) {
            continue;
        }
        const std::int64_t run = row.getColumn(0).getInt64();
        if (found && *found != run) {
            throw InputError(fmt::format("{} is a part of run {}, and another of the files is a part of run {}",
                                         part.file(), run, *found));
        }
        found = run;
    }
    return found;
}

// The latest merged run that the parts could belong to.
std::optional<std::int64_t> run_matching(Database& database, const Run& part) {
    SQLite::Statement row(database, "SELECT DISTINCT run, partition_count FROM parts ORDER BY run DESC");
    while (row.executeStep()) {
        Run run = find_run(database, row.getColumn(0).getInt64());
        run.partition_count = row.getColumn(1).getInt();
        if (difference_between(run, part).empty()) {
            return run.number;
        }
    }
    return std::nullopt;
}

// Empty if the parts start a new run.
std::optional<std::int64_t> run_to_join(Database& database, const Parts& parts) {
    const Run& sample = parts.begin()->second.run;
    const bool labelled = !sample.night.empty();
    const std::optional<std::int64_t> holder = run_holding(database, parts);
    if (!holder && std::ssize(parts) == sample.partition_count) {
        return std::nullopt;
    }
    const std::optional<std::int64_t> run = holder ? holder : run_matching(database, sample);
    if (!run) {
        return run;
    }
    for (const auto& [index, slot] : slots_of(database, *run)) {
        const auto part = parts.find(index);
        // A label shows that a part which was started afresh is of the same night as the one that it replaces.
        if (part == parts.end() || part->second.run.uuid == slot.uuid || (labelled && !slot.whole)) {
            continue;
        }
        if (!holder && !labelled) {
            return std::nullopt;
        }
        throw InputError(fmt::format("{} is of a different run: run {} already has a part {}/{} with another UUID",
                                     part->second.file(), *run, index, sample.partition_count));
    }
    return run;
}

std::int64_t start_run(Database& database, const Parts& parts) {
    Run run = parts.begin()->second.run;
    run.uuid.clear();
    run.partition_index = run.partition_count = 1;
    create_run(database, run);
    return run.number;
}

void copy_part(Database& database, std::int64_t run, const Part& part) {
    const Run& source = part.run;
    ResultWriter writer(database);
    Regressions regressions(database, source, run);
    const SimulatorRecord simulated(database, source, run);
    for_each_result(*part.database, source.number, [&](const StoredResult& stored) {
        Result result = stored.result;
        // Each part numbered its own workers.
        if (result.worker) {
            result.worker = *result.worker * source.partition_count + source.partition_index - 1;
        }
        const Vector vector = parse_vector_text(stored.vector.json);
        // A part does not see the history, so it took every stop on a plain tile for a limit.
        if (result.not_run_cause == NotRunCause::kSimulator && simulated.has_run(vector)) {
            result = {.status = Status::kCrash,
                      .stage = Stage::kOp,
                      .message = describe_new_stop(result.message),
                      .blame = Blame::kOp,
                      .call_sites = stored.result.call_sites};
        }
        result.output = result.output_key ? stored_output(*part.database, *result.output_key) : "";
        const VectorKey key = writer.add_vector(vector);
        regressions.withdraw_excuse(key, result);
        writer.put(run, key, result);
    });
    copy_probes(*part.database, source.number, database, run);
    statement(database, "INSERT OR REPLACE INTO parts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", run, source.partition_index,
              source.partition_count, source.uuid, source.host, part.is_whole() ? 1 : 0, part.settled, part.results,
              source.planned)
        .exec();
    statement(database,
              "UPDATE runs SET started_at = min(started_at, ?), finished_at = max(coalesce(finished_at, ''), ?), "
              "platform = max(platform, ?), runtime = max(runtime, ?), runtime_commit = max(runtime_commit, ?), "
              "arch = max(arch, ?), board = max(board, ?), grid = max(grid, ?), "
              "usable_l1_bytes = coalesce(usable_l1_bytes, nullif(?, 0)) WHERE run = ?",
              source.started_at, std::max(source.started_at, source.finished_at), source.platform, source.runtime,
              source.runtime_commit, source.arch, source.board, source.grid, source.usable_l1_bytes.value_or(0), run)
        .exec();
    const std::string prefix = fmt::format("part {}/{}: ", source.partition_index, source.partition_count);
    statement(database, "DELETE FROM notes WHERE run = ? AND note GLOB ? || '*'", run, prefix).exec();
    for (const std::string& note : part.notes) {
        add_note(database, run, prefix + note);
    }
}

std::vector<std::string> gaps_in(const std::map<int, Slot>& slots, int count) {
    constexpr std::size_t kMostNamed = 64;
    std::vector<std::string> gaps;
    std::vector<std::string> missing;
    for (int index = 1; index <= count; ++index) {
        if (const auto slot = slots.find(index); slot == slots.end()) {
            missing.push_back(fmt::format("{}/{}", index, count));
        } else if (!slot->second.whole) {
            gaps.push_back(fmt::format("part {}/{} is unfinished, with {} of {} results", index, count,
                                       with_commas(slot->second.settled), with_commas(slot->second.planned)));
        }
    }
    if (const std::size_t total = missing.size(); total > 0) {
        missing.resize(std::min(total, kMostNamed));
        gaps.insert(gaps.begin(),
                    fmt::format("missing part{} {}{}", total > 1 ? "s" : "", fmt::join(missing, ", "),
                                total > kMostNamed ? fmt::format(" and {} more", total - kMostNamed) : ""));
    }
    return gaps;
}

// An undivided run is already in its own database, and in any copy of that.
std::optional<std::int64_t> same_run(Database& database, const Run& run) {
    SQLite::Statement row =
        statement(database, "SELECT run FROM runs WHERE uuid = ? AND partition_count = 1", run.uuid);
    return row.executeStep() ? std::optional(row.getColumn(0).getInt64()) : std::nullopt;
}

std::int64_t count_results(Database& database, std::int64_t run) {
    return database.execAndGet(fmt::format("SELECT count(*) FROM results WHERE run = {}", run)).getInt64();
}

}  // namespace

Merged merge_parts(const std::vector<std::string>& files, const std::filesystem::path& database_path) {
    const Parts parts = gather(files, database_path);
    Database database = open_database(database_path, Access::kCreate);
    const bool has_log = !choose_journal(database, Sharing::kBetweenHosts);
    WriteTransaction transaction(database);
    const Part& first = parts.begin()->second;
    if (const auto same = same_run(database, first.run); same && count_results(database, *same) >= first.results) {
        Merged merged{.run = find_run(database, same),
                      .unchanged = 1,
                      .results = count_results(database, *same),
                      .has_log = has_log};
        if (merged.run.state != RunState::kFinished || count_lost(database, *same) > 0) {
            SQLite::Statement count =
                statement(database, "SELECT max(partition_count) FROM parts WHERE run = ?", *same);
            count.executeStep();
            merged.gaps = gaps_in(slots_of(database, *same), count.getColumn(0).getInt());
            merged.gaps.push_back(fmt::format("run {} is unfinished", *same));
        }
        return merged;
    }
    const std::optional<std::int64_t> joined = run_to_join(database, parts);
    const std::int64_t run = joined ? *joined : start_run(database, parts);

    Merged merged{.has_log = has_log};
    const std::map<int, Slot> slots = slots_of(database, run);
    for (const auto& [index, part] : parts) {
        const auto slot = slots.find(index);
        if (slot == slots.end() ||
            progress(part) > std::tuple(slot->second.whole, slot->second.settled, slot->second.results)) {
            copy_part(database, run, part);
            ++merged.taken;
        } else {
            ++merged.unchanged;
        }
    }
    merged.gaps = gaps_in(slots_of(database, run), first.run.partition_count);
    if (const std::int64_t lost = count_lost(database, run); lost > 0) {
        merged.gaps.push_back(fmt::format("{} result{} lost to a failure of the harness or the device",
                                          with_commas(lost), lost == 1 ? " was" : "s were"));
    }
    if (merged.taken > 0) {
        statement(database,
                  "UPDATE runs SET state = ?2, planned = (SELECT sum(planned) FROM parts WHERE run = ?1), "
                  "host = (SELECT group_concat(DISTINCT host) FROM parts WHERE run = ?1) WHERE run = ?1",
                  run, std::string(name_of(merged.gaps.empty() ? RunState::kFinished : RunState::kIncomplete)))
            .exec();
        statement(database, "DELETE FROM notes WHERE run = ? AND note GLOB ? || '*'", run, std::string(kGapNote))
            .exec();
        for (const std::string& gap : merged.gaps) {
            add_note(database, run, std::string(kGapNote) + gap);
        }
    }
    merged.results = count_results(database, run);
    merged.run = find_run(database, run);
    transaction.commit();
    return merged;
}

}  // namespace sweep
