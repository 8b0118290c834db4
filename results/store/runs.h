// The `runs` table: what ran, where and when.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "results/store/database.h"
#include "shard_spec/names.h"

namespace sweep {

// A run that was killed stays kRunning.
enum class RunState : std::uint8_t { kRunning, kFinished, kIncomplete };
template <>
inline constexpr auto kNames<RunState> = std::to_array<std::string_view>({"running", "finished", "incomplete"});

struct Run {
    std::int64_t number = 0;
    std::string uuid{};
    RunState state = RunState::kRunning;
    // "model" or "ttnn"; for an import, what the file says.
    std::string device{};
    // What the worker said of its device. Each is empty if it is not known.
    // "model", "simulator", "mock" or "card".
    std::string platform{};
    // "wormhole" or "blackhole".
    std::string arch{};
    std::string board{};
    // "8x9", x by y.
    std::string grid{};
    std::optional<std::int64_t> usable_l1_bytes{};
    // The release, and tt-metal's commit.
    std::string runtime{};
    std::string runtime_commit{};
    // The chip that the vectors were drawn for, which need not be the device's.
    std::string chip{};
    // The user's label for a series of their own.
    std::string series{};
    std::int64_t seed = 0;
    std::string host{};
    std::string git_commit{};
    std::vector<std::string> tags{};
    std::string night{};
    // A hash of the vectors chosen, before partitioning, and of how they are judged.
    std::string selection{};
    int partition_index = 1;
    int partition_count = 1;
    // How many results it has when it is whole.
    std::int64_t planned = 0;
    // The flags that a rerun needs, without their dashes: "python", "fault", "verdict", "suite", "runtime", "allow".
    // Also "ops", with a file on each line; "known", a hash of the known issues, and "known_files"; their "skips" and
    // "hazards"; and "flaky", a JSON list of the values of Result::expected that stand for flaky entries.
    std::map<std::string, std::string> settings{};
    // ISO 8601, in UTC.
    std::string started_at{};
    std::string finished_at{};

    // Empty if it has none.
    std::string setting(const std::string& name) const { return settings.contains(name) ? settings.at(name) : ""; }
};

// Stores it, and fills in its number, and its UUID and start if they are empty.
void create_run(Database& database, Run& run);
// Also sets the time of its end, unless the state is kRunning.
void set_run_state(Database& database, std::int64_t run, RunState state);

// From its start to its end; 0 if it has not ended.
double seconds_taken(Database& database, const Run& run);

// By default the latest. Throws InputError if there is no such run.
Run find_run(Database& database, std::optional<std::int64_t> number = std::nullopt);
// Oldest first.
std::vector<Run> all_runs(Database& database);

// Warnings and remarks about a run as a whole.
void add_note(Database& database, std::int64_t run, const std::string& note);
std::vector<std::string> run_notes(Database& database, std::int64_t run);

// One word for what ran: the board, else the chip, unless the vectors were drawn for another architecture.
std::string target_name(const Run& run);

// "the built-in model of n150 (no hardware ran)", or
// "ttnn 0.81.1 on Blackhole p150 (simulator), with vectors drawn for n150, series mine".
std::string describe_device(const Run& run);

// In quotes, if a shell needs them.
std::string shell_word(std::string_view text);

// "sweep run --vector 3fa9c1d2... --device ttnn", quoted for a shell. `database` is left out if it is the default.
std::string rerun_line(const Run& run, std::string_view id, const std::string& database = {});

constexpr std::string_view kDefaultDatabase = "sweep.db";

}  // namespace sweep
