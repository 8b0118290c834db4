#include "harness/cli/flags/change_flags.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "harness/cli/flags/run_flags.h"
#include "harness/cli/text/diff_text.h"
#include "harness/investigate/subject.h"
#include "results/store/progress.h"
#include "results/store/series.h"
#include "shard_spec/error.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

bool has_chosen_vector(Database& database, const Run& run, const Selection& selection) {
    SQLite::Statement row(
        database,
        fmt::format("SELECT vector FROM facts WHERE run = {} AND status NOT IN ('invalid', 'not_run')", run.number));
    while (row.executeStep()) {
        if (selection.admits(parse_vector_text(row.getColumn(0).getString()))) {
            return true;
        }
    }
    return false;
}

bool is_part_of(Database& database, const Run& part, const Run& whole) {
    return same_series(part, whole) && part.planned < whole.planned &&
           database
                   .execAndGet(fmt::format(
                       "SELECT count(*) FROM results one WHERE run = {} AND NOT EXISTS (SELECT 1 FROM results "
                       "WHERE run = {} AND vector_key = one.vector_key)",
                       part.number, whole.number))
                   .getInt() == 0;
}

}  // namespace

void declare_cost_gate(Flags& flags, std::optional<double>& percent) {
    flags.add("--fail-on-cost", percent,
              "Also exit with 1 if a kernel's instructions a tile grew by more than this percentage", 0, 1e9);
}

void ChangeFlags::declare(Flags& flags) {
    flags.add("--changed", wanted,
              "Run again those of an earlier run's vectors whose code has changed, and say what got worse");
    flags.add_run("--base", base_name, "With --changed: that run; by default the latest");
    declare_cost_gate(flags, most_cost_percent);
}

Run ChangeFlags::choose_base(const std::string& database, const Selection& selection, const DeviceOptions& device,
                             const std::string& series) const {
    constexpr int kMostRunsLookedAt = 50;
    const InputError no_base(
        fmt::format("--changed needs an earlier run to compare with, and {} has none that suits these flags. Before "
                    "the edit, make one "
                    "with the same device flags:\n  sweep run {} --suite accuracy{}",
                    database, selection.ops.empty() ? "--all" : "--op " + shell_word(selection.ops.front()),
                    database_flag(database)));
    if (!std::filesystem::exists(database)) {
        throw InputError(no_base);
    }
    Database stored = open_database(database);
    if (!base_name.empty()) {
        return run_named(stored, base_name);
    }
    std::vector<Run> runs = all_runs(stored);
    std::erase_if(runs, [&](const Run& run) {
        const auto differs = [](const std::string& given, const std::string& own) {
            return !given.empty() && !equal_ignoring_case(given, own);
        };
        const bool wants_ttnn = !device.python.empty() || !device.simulator.empty();
        return run.state != RunState::kFinished || (run.device != "model" && run.device != "ttnn") ||
               differs(series, run.series) || differs(wants_ttnn ? "ttnn" : device.device, run.device) ||
               differs(device.chip, run.chip);
    });
    // Those of the interpreter that was named come first.
    std::ranges::stable_partition(runs, [&](const Run& run) { return run.setting("python") != device.python; });
    std::optional<Run> base;
    for (auto run = runs.rbegin(); run != runs.rend() && run - runs.rbegin() < kMostRunsLookedAt; ++run) {
        if (base ? selection.ops.empty() && is_part_of(stored, *base, *run)
                 : has_chosen_vector(stored, *run, selection)) {
            base = *run;
        }
    }
    if (!base) {
        throw InputError(no_base);
    }
    return *base;
}

ExitStatus ChangeFlags::conclude(Database& database, const std::string& path, const Run& base, const Run& run) const {
    constexpr std::size_t kMostChangesNamed = 12;
    Diff diff = diff_runs(database, base, run);
    // Vectors that the flags left out, or that are now to be skipped, were not asked about.
    std::erase_if(diff.changes.at(static_cast<std::size_t>(ChangeKind::kNoLongerRun)),
                  [](const Change& change) { return change.after != Status::kNotRun; });
    fmt::print("\n{}\n",
               format_diff(diff, group_new_failures(diff, triage(database, run.number)), path, kMostChangesNamed));
    std::vector<std::string> losses;
    const auto note = [&](std::int64_t count, std::string_view words) {
        losses.insert(losses.end(), count > 0 ? 1 : 0, fmt::format("{} {}", counted(count, "vector"), words));
    };
    note(diff.new_unexpected_failures(), "newly failing");
    // A kernel that no longer compiles, or that hangs, is worse than wrong values.
    note(std::ranges::count_if(
             diff.of(ChangeKind::kOtherReason),
             [](const Change& change) { return change.after != Status::kFail || change.before == Status::kFail; }),
         "failing in a new way");
    note(std::ssize(diff.of(ChangeKind::kLessAccurate)), "less accurate");
    note(std::ssize(diff.of(ChangeKind::kNoLongerRun)), "left without a verdict");
    note(most_cost_percent ? diff.costlier_by_more_than(*most_cost_percent) : 0, "too much costlier");
    fmt::print("{}\n  sweep diff --base {} --run {} --markdown{}\n",
               losses.empty() ? fmt::format("Nothing got worse since run {}.", base.number)
                              : fmt::format("WORSE than run {}: {}. After the next edit, give --base {}.", base.number,
                                            listed(losses, "and"), base.number),
               base.number, run.number, database_flag(path));
    return losses.empty() ? kExitOk : kExitFailures;
}

}  // namespace sweep
