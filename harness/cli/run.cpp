#include <fmt/format.h>

#include <charconv>
#include <csignal>
#include <filesystem>
#include <sstream>

#include "harness/cli/flags/change_flags.h"
#include "harness/cli/flags/compile_flags.h"
#include "harness/cli/flags/device_flags.h"
#include "harness/cli/flags/run_flags.h"
#include "harness/cli/flags/selection_flags.h"
#include "harness/cli/flags/trial_flags.h"
#include "harness/cli/text/calls_text.h"
#include "harness/cli/text/findings_text.h"
#include "harness/cli/text/report.h"
#include "harness/cli/text/terminal.h"
#include "harness/devices/target_chip.h"
#include "harness/process/host.h"
#include "harness/process/stop.h"
#include "harness/run/changed_code.h"
#include "harness/run/worker_pool.h"
#include "harness/run/worst_search.h"
#include "results/reports/accuracy_report.h"
#include "results/reports/rates.h"
#include "results/store/probes.h"
#include "results/store/progress.h"
#include "results/triage/triage.h"

namespace sweep {
namespace {

constexpr std::size_t kFindingsShown = 10;

// "90", "45s", "30m" or "1h30m".
double parse_seconds(const std::string& text) {
    constexpr double kMostSeconds = 1e7;
    const std::map<std::string_view, double> units{{"", 1}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}};
    double seconds = 0;
    for (std::string_view rest = text; !rest.empty();) {
        double count = -1;
        rest.remove_prefix(std::from_chars(rest.begin(), rest.end(), count).ptr - rest.begin());
        const auto unit = units.find(rest.substr(0, rest.find_first_of("0123456789")));
        if (count < 0 || unit == units.end() || (unit->first.empty() && seconds > 0)) {
            seconds = 0;
            break;
        }
        seconds += count * unit->second;
        rest.remove_prefix(unit->first.size());
    }
    if (!(seconds > 0 && seconds <= kMostSeconds)) {
        throw InputError(fmt::format("--budget must be a time like 45s, 30m or 1h30m, not {}", quote(text)));
    }
    return seconds;
}

class RunCommand final : public Command {
    void declare(Flags& flags) override {
        selection_.declare(flags);
        device_.declare(flags);
        compile_.declare(flags);
        choice_.declare_database(flags);
        flags.add("--jobs", jobs_, "Workers; by default one a card, or on the model one a core", 1, 256);
        flags.add("--known", known_files_,
                  "A file of skips and expected failures, or a shipped one's name; repeatable");
        flags.add("--budget", budget_, "Start no vector after this long (30m), and take the most telling first");
        flags.add("--resume", request_.resume, "Finish the latest run of the same command, if there is one");
        flags.add("--last-failed", last_failed_, "Run what was red in the series' latest run");
        change_.declare(flags);
        flags.add("--probes", probes_,
                  "Vectors to try for the causes of a red run, or 0; by default as many as half of its time allows", 0,
                  10'000'000);
        flags.add("--perf", device_.options.perf, "Also time each op once its kernels are compiled");
        flags.about(Purpose::kLabels)
            .add("--night", request_.run.night, "A label that the partitions of one night share");
        flags.about(Purpose::kLabels)
            .add("--series", request_.run.series, "A label for a series of its own, apart from the other runs");
        flags.about(Purpose::kLabels).add("--tag", request_.run.tags, "A label to store with the run");
        flags.about(Purpose::kLabels)
            .add("--commit", request_.run.git_commit, "The commit under test; by default the current folder's");
    }

    ExitStatus run() override {
        const Clock::time_point start = Clock::now();
        stop_on_signals();
        set_stop_check(stop_requested);
        std::signal(SIGPIPE, SIG_IGN);
        std::optional<Clock::time_point> deadline;
        if (!budget_.empty()) {
            const double seconds = parse_seconds(budget_);
            deadline = in_seconds(seconds);
            request_.deadline = in_seconds(seconds * (is_sliced() ? 1 - kShareForWorstSearch : 1));
        }
        const std::optional<Run> base = choose_base();
        base ? selection_.ops.read(*base) : selection_.read_ops(!last_failed_);
        device_.options.criteria = suite_criteria(selection_.selection.suite);
        const KnownIssues known(known_files_);
        DeviceOptions options = base ? device_.resolve_like(*base) : device_.resolve();
        options.skips = known.skips();
        options.hazards = known.hazards();
        compile_.check();
        selection_.connect_ops(choice_.database, options);
        std::optional<WorkerPool> pool(std::in_place, options, device_.device_ids, jobs_);
        // Opening a card takes seconds, so a typing error is found first.
        if (options.device != "model" && !last_failed_ && !base) {
            selection_.check(choice_.database);
        }
        describe_target(options, *pool);
        if (last_failed_) {
            select_last_failed(options);
        }
        Worker& first = pool->workers().front();
        selection_.ops.find_dtypes([&](const Vector& vector) { return first.try_vector(vector); });
        std::ranges::copy(selection_.ops.notes(), std::back_inserter(request_.notes));
        const Run& wanted = request_.run;
        const RunFacts facts = first.allowance().facts();
        std::ranges::copy(known.notes(facts), std::back_inserter(request_.notes));
        Plan plan;
        const auto add_task = [&](Vector&& vector, VectorId id) { plan.push_back({id, encode(vector)}); };
        const auto outcome =
            selection_.for_each(find_chip(wanted.chip), choice_.database, facts, add_task, &request_.call_sites);
        // An empty partition is stored all the same, or its merge would miss it.
        if (plan.empty() && outcome.partition_count == 1) {
            fmt::print(
                stderr, "error: {}, so there is nothing to run\n",
                last_failed_ ? "no such vector was red in the series' latest run" : "the selection holds no vector");
            return kExitNothingToRun;
        }
        describe_run(options, known, outcome, std::ssize(plan));
        if (request_.deadline) {
            request_.hints.quick = selection_.quick_ids(find_chip(wanted.chip));
        }
        Database database = open_database(choice_.database, Access::kCreate);
        std::optional<ChangedCode> changed;
        if (base) {
            changed.emplace(database, *base, wanted, plan, first,
                            PrecompilerOptions{checking_precompilers(), request_.precompilers.device},
                            [](const std::string& line) {
                                fmt::print("{}\n", printable(line));
                                std::fflush(stdout);
                            });
            request_.carry_over = [&](const Run& made) { changed->carry_over(database, made, known, facts); };
        }
        const Run run = [&] {
            Terminal terminal(choice_.database, request_.deadline);
            pool->limits().remember({database, request_.run});
            return execute_run(database, request_, plan, known, pool->workers(), terminal);
        }();
        plan = {};
        if (is_sliced() && run.state == RunState::kFinished && !stop_requested()) {
            search_around_worst(database, run, first, known, deadline.value_or(Clock::time_point::max()));
        }
        const Triage sorted =
            seek_causes(database, run, first, std::chrono::duration<double>(Clock::now() - start).count());
        pool.reset();
        // Looking through a large cache takes longer than a small edit's answer.
        if (options.device != "model" && !base) {
            compile_.prune();
        }
        return base && run.state == RunState::kFinished ? change_.conclude(database, choice_.database, *base, run)
                                                        : conclude(database, run, sorted);
    }

    bool is_sliced() const { return !change_.wanted && equal_ignoring_case(selection_.selection.suite, "float32"); }

    // No worker is busy while the kernels are checked.
    std::size_t checking_precompilers() const {
        return request_.precompilers.device.compile_for ? compile_.precompilers(0) : 0;
    }

    // With --changed, the selection is of that run's vectors, and what the flags leave open is as it was there.
    std::optional<Run> choose_base() {
        if (!change_.wanted) {
            if (!change_.base_name.empty() || change_.most_cost_percent) {
                throw InputError("--base and --fail-on-cost need --changed");
            }
            return std::nullopt;
        }
        Selection& selection = selection_.selection;
        if (request_.resume || last_failed_ || !budget_.empty() || !selection_.partition.empty() ||
            !selection_.vector_ids.empty() || !selection.vector_files.empty() || !selection.shapes.empty() ||
            !selection.params.empty()) {
            throw InputError(
                "--changed takes its vectors from its base, and runs all that have changed; only --op, --dtype, "
                "--layout, --sharded, --interleaved and --where can narrow them");
        }
        Run base = change_.choose_base(choice_.database, selection, device_.options, request_.run.series);
        Database database = open_database(choice_.database);
        selection_.stored_only.emplace();
        for_each_result(database, base.number,
                        [&](const StoredResult& stored) { selection_.stored_only->push_back(stored.vector.json); });
        selection.suite = base.setting("suite");
        selection.seed = base.seed;
        request_.run.series = base.series;
        std::istringstream files(known_files_.empty() ? base.setting("known_files") : "");
        for (std::string file; std::getline(files, file);) {
            known_files_.push_back(file);
        }
        probes_ = probes_.value_or(0);
        return base;
    }

    // A line each, for --changed to read again from any folder.
    std::string known_setting() const {
        std::vector<std::string> sources;
        for (const std::string& source : known_files_) {
            std::error_code unseen;
            sources.push_back(
                std::filesystem::is_regular_file(source, unseen) ? std::filesystem::absolute(source).string() : source);
        }
        return fmt::format("{}", fmt::join(sources, "\n"));
    }

    void select_last_failed(const DeviceOptions& options) {
        Database database = open_database(choice_.database);
        selection_.stored_only = last_red(database, request_.run);
        selection_.connect_ops(choice_.database, options);
    }

    // The run stands whatever becomes of this.
    Triage seek_causes(Database& database, const Run& run, Worker& worker, double seconds) const {
        if (stop_requested()) {
            return {};
        }
        // A run that --resume finds finished has had its share.
        if (run.state != RunState::kFinished || totals_of(database, run.number).red == 0 ||
            !probes_of(database, run.number).empty()) {
            return store_triage(database, run.number);
        }
        Budget budget = investigation_budget(probes_, seconds);
        budget.deadline = std::min(budget.deadline, request_.deadline.value_or(budget.deadline));
        worker.allowance().set_budget(budget);
        return investigate(database, run, worker, progress_teller(worker));
    }

    void describe_target(const DeviceOptions& options, WorkerPool& pool) {
        const Target& target = pool.open();
        request_.notes = pool.notes();
        if (std::string note = release_note(pool.workers().front().allowance().rules().runtime); !note.empty()) {
            request_.notes.push_back(std::move(note));
        }
        request_.hints.compiled_keys = target.compiled_keys;
        if (target.extensions.contains("compile")) {
            request_.precompilers = {compile_.precompilers(pool.workers().size()), options};
            request_.precompilers.device.compile_for = compile_target(target);
        }
        Run& run = request_.run;
        run.device = options.device;
        run.platform = target.platform;
        run.arch = target.arch;
        run.board = target.board;
        run.grid = fmt::format("{}x{}", target.grid_x, target.grid_y);
        run.usable_l1_bytes = target.usable_l1_bytes;
        run.runtime = target.runtime;
        run.runtime_commit = target.runtime_commit;
        run.settings[kRuntimeFingerprint] = target.fingerprint;
        run.settings[kHostFingerprint] = target.host_fingerprint;
        run.chip = chip_for(options, target).name;
    }

    void describe_run(const DeviceOptions& options, const KnownIssues& known, const SelectionFlags::Outcome& outcome,
                      std::int64_t planned) {
        Run& run = request_.run;
        run.seed = selection_.selection.seed;
        run.host = host_name();
        run.git_commit = run.git_commit.empty() ? current_commit() : run.git_commit;
        const bool by_pcc = options.criteria.method == VerdictMethod::kPcc;
        run.selection = outcome.selection_hash + (by_pcc ? "-pcc" : "");
        run.partition_index = outcome.partition_index;
        run.partition_count = outcome.partition_count;
        run.planned = planned;
        const bool suite_judges = !options.criteria.tolerances.empty() || !options.criteria.least_pcc.empty() ||
                                  !options.criteria.without_twins.empty();
        run.settings.insert({{"python", options.python},
                             {"simulator", options.simulator},
                             {"skips", options.skips},
                             {"hazards", options.device == "model" ? "" : options.hazards},
                             {"fault", options.fault},
                             {"allow", options.allow},
                             {"runtime", options.runtime},
                             {"verdict", by_pcc ? "pcc" : ""},
                             {"suite", suite_judges ? selection_.selection.suite : ""},
                             {"known", known.fingerprint()},
                             {"known_files", known_setting()},
                             {"ops", selection_.ops.setting()}});
        run.settings[kOpsFingerprint] = selection_.ops.fingerprint();
        run.settings["flaky"] = known.flaky_labels();
        std::erase_if(run.settings, [](const auto& setting) { return setting.second.empty(); });
    }

    ExitStatus conclude(Database& database, const Run& run, const Triage& sorted) const {
        const RunTotals totals = totals_of(database, run.number);
        std::string summary = "\n" + format_report(database, run);
        summary += is_sliced() ? "\n" + describe_slices(accuracy_rows(database, run.number)) : "";
        if (totals.red > 0) {
            summary += "\n" + format_findings(sorted, run, choice_.database, kFindingsShown);
            summary += request_.call_sites.empty() ? "" : format_red_calls(database, run);
        }
        std::fputs(summary.c_str(), stdout);
        if (run.state != RunState::kFinished) {
            throw MachineError(fmt::format(
                "run {} is incomplete: {}; the same command with --resume finishes it", run.number,
                stop_requested() ? "it was interrupted"
                                 : fmt::format("the harness or the device failed, and left {} without a verdict",
                                               with_commas(totals.owed))));
        }
        if (totals.judged == 0) {
            std::fflush(stdout);
            fmt::print(stderr, "error: the selection held nothing that could run, so there is no verdict\n");
            return kExitNothingToRun;
        }
        suggest(choice_.command(totals.red > 0 && sorted.failures == 0 ? "triage" : first_step(sorted), run));
        return totals.red > 0 ? kExitFailures : kExitOk;
    }

    SelectionFlags selection_;
    DeviceFlags device_;
    CompileFlags compile_;
    ChangeFlags change_;
    RunChoice choice_;
    RunRequest request_;
    std::optional<std::int64_t> jobs_;
    std::vector<std::string> known_files_;
    std::string budget_;
    bool last_failed_ = false;
    std::optional<std::int64_t> probes_;
};

const Registration<RunCommand> kRun({"run", Activity::kRunning, "Run vectors on a device, and record their verdicts",
                                     "--op hardswish --sharded"});

}  // namespace
}  // namespace sweep
