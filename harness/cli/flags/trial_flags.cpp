#include "harness/cli/flags/trial_flags.h"

#include <fmt/format.h>

#include <csignal>

#include "harness/process/stop.h"

namespace sweep {

void TrialFlags::declare(Flags& flags) {
    flags.add("--calls", calls_, "The most vectors to try on the device", 1, 10'000'000);
    flags.add("--known", known_files_, "A file of more vectors to skip, beside those that the run skipped; repeatable");
    device_.declare(flags);
    ops_.declare(flags);
}

Worker& TrialFlags::open(Database& database, const Run& run, const std::vector<std::string>& ops) {
    const std::string skipped =
        fmt::format("SELECT count(*) FROM facts WHERE run = {} AND rule = 'user-skip'", run.number);
    if (known_files_.empty() && !run.settings.contains("skips") && database.execAndGet(skipped).getInt() > 0) {
        throw InputError(
            fmt::format("run {} skipped some vectors, and did not store why; give its --known file again, "
                        "so that nothing like them is tried",
                        run.number));
    }
    ops_.read(run);
    device_.heed(KnownIssues(known_files_));
    const DeviceOptions options = device_.resolve_like(run);
    ops_.connect(ops, options);
    stop_on_signals();
    std::signal(SIGPIPE, SIG_IGN);
    worker_.emplace(options).open();
    ops_.find_dtypes([&](const Vector& vector) { return worker_->try_vector(vector); });
    opened_ = run;
    opened_.device = options.device;
    opened_.chip = worker_->allowance().facts().chip;
    opened_.settings["python"] = options.python;
    opened_.settings["simulator"] = options.simulator;
    opened_.settings["ops"] = ops_.setting();
    opened_.settings["fault"] = options.fault;
    opened_.settings["allow"] = options.allow;
    opened_.settings["runtime"] = options.runtime;
    opened_.settings["verdict"] = options.criteria.method == VerdictMethod::kPcc ? "pcc" : "";
    return *worker_;
}

Account TrialFlags::watch(const Vector& vector) {
    DeviceOptions options = worker_->device().options();
    options.watcher = true;
    worker_.emplace(options).open();
    return worker_->observe(vector);
}

Teller progress_teller(const Worker& worker) {
    return [quiet = worker.options().device == "model"](const std::string& line) {
        fmt::print(stderr, "{}", quiet && !line.starts_with("warning") ? "" : printable(line) + "\n");
    };
}

}  // namespace sweep
