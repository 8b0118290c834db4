#include "harness/cli/flags/trial_flags.h"

#include <csignal>

#include "harness/devices/target_chip.h"
#include "harness/process/stop.h"

namespace sweep {

void TrialFlags::declare(Flags& flags) {
    flags.add("--calls", calls_, "The most vectors to try on the device", 1, 10'000'000);
    device_.declare(flags);
    ops_.declare(flags);
}

TrialBudget TrialFlags::open(const Run& run, const std::vector<std::string>& ops, DefaultCalls calls) {
    ops_.read(run);
    const DeviceOptions options = device_.resolve_like(run);
    ops_.connect(ops, options);
    stop_on_signals();
    std::signal(SIGPIPE, SIG_IGN);
    const Target target = worker_.emplace(options).open();
    ops_.find_dtypes([&](const Vector& vector) { return worker_->try_vector(vector); });
    rules_ = rules_for(options, target);
    opened_ = run;
    opened_.device = options.device;
    opened_.chip = chip_for(options, target).name;
    opened_.settings["python"] = options.python;
    opened_.settings["simulator"] = options.simulator;
    opened_.settings["ops"] = ops_.setting();
    opened_.settings["fault"] = options.fault;
    opened_.settings["allow"] = options.allow;
    opened_.settings["runtime"] = options.runtime;
    opened_.settings["verdict"] = options.criteria.rule == VerdictRule::kPcc ? "pcc" : "";
    return {.run = [this](const Vector& vector) { return worker_->try_vector(vector); },
            .restart = [this] { worker_->close(); },
            .calls_left = calls_.value_or(options.device == "model" ? calls.model : calls.ttnn),
            .spares_card = worker_->spares_card()};
}

std::string TrialFlags::why_held_back(const Subject& subject) const {
    return worker_->why_held_back(subject.result.value_or(Result{}), subject.run.platform);
}

Account TrialFlags::watch(const Vector& vector) {
    DeviceOptions options = worker_->device().options();
    options.watcher = true;
    worker_.emplace(options).open();
    return worker_->observe(vector);
}

}  // namespace sweep
