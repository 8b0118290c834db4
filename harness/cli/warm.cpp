// sweep warm: compile the kernels of a selection, and launch nothing.
#include <fmt/format.h>

#include <thread>

#include <csignal>
#include "harness/cli/flags/compile_flags.h"
#include "harness/cli/flags/device_flags.h"
#include "harness/cli/flags/run_flags.h"
#include "harness/cli/flags/selection_flags.h"
#include "harness/devices/target_chip.h"
#include "harness/devices/ttnn/ttnn_process.h"
#include "harness/process/stop.h"
#include "harness/run/order.h"
#include "harness/run/precompilers.h"
#include "harness/trial/allowance.h"
#include "harness/trial/examiner.h"
#include "results/conditions/known_issues.h"
#include "results/reports/rates.h"

namespace sweep {
namespace {

class WarmCommand final : public Command {
    void declare(Flags& flags) override {
        selection_.declare(flags);
        device_.declare(flags);
        compile_.declare(flags);
        choice_.declare_database(flags);
        flags.about(Purpose::kCompiling).add("--jobs", jobs_, "The same as --compile-jobs", 1, 256);
        flags.add("--known", known_files_, "A file whose skips are left out; repeatable");
    }

    ExitStatus run() override {
        stop_on_signals();
        set_stop_check(stop_requested);
        std::signal(SIGPIPE, SIG_IGN);
        selection_.read_ops();
        device_.options.criteria = suite_criteria(selection_.selection.suite);
        DeviceOptions options = device_.resolve();
        device_.heed(KnownIssues(known_files_));
        compile_.check();
        selection_.connect_ops(choice_.database, options);
        selection_.check(choice_.database);
        if (options.device == "model") {
            fmt::print("The model has no kernels to compile; --device ttnn has.\n");
            return kExitOk;
        }

        options.compile_for = options.chip.empty() ? "" : compile_target(find_chip(options.chip));
        std::unique_ptr<WorkerProcess> first = make_ttnn_process(options);
        const Target target = first->open();
        if (!target.extensions.contains("compile")) {
            throw InputError("this worker cannot compile ahead: it lacks the extension `compile`");
        }
        selection_.ops.find_dtypes([&](const Vector& vector) {
            return Trial{{.job = {vector}, .own = Reading{compile_call(*first, vector).account}}}.result();
        });
        const Plan plan = legal_vectors(options, target);
        if (plan.empty()) {
            fmt::print(stderr, "error: the selection holds no legal vector, so there is nothing to compile\n");
            return kExitNothingToRun;
        }
        options.compile_for = compile_target(target);
        const Precompilers::Progress done = compile(plan, options, std::move(first));
        compile_.prune();
        fmt::print("{} vectors for {} on TT-NN {}: {} calls compiled, {} were ready, {} were refused, {} were lost\n",
                   with_commas(std::ssize(plan)),
                   target.platform == "simulator" ? "the simulator" : *options.compile_for, target.runtime,
                   with_commas(done.compiled), with_commas(done.ready), with_commas(done.refused),
                   with_commas(done.lost));
        if (options.chip.empty() && target.platform == "mock") {
            fmt::print("These kernels are of no use on another board; --chip names one.\n");
        }
        if (done.tasks_left > 0 || stop_requested()) {
            throw MachineError(fmt::format("{} vectors are left cold: {}",
                                           with_commas(static_cast<std::int64_t>(done.tasks_left)),
                                           stop_requested() ? "it was interrupted" : done.complaint));
        }
        if (!done.complaint.empty() || done.lost > 0) {
            throw MachineError("some kernels are left cold: " + (done.lost > 0 ? done.last_loss : done.complaint));
        }
        if (!jobs_) {
            suggest("sweep run" + typed_flags());
        }
        return kExitOk;
    }

    Plan legal_vectors(const DeviceOptions& options, const Target& target) const {
        const Allowance allowance(options, target);
        Plan plan;
        selection_.for_each(chip_for(options, target), choice_.database, allowance.facts(),
                            [&](Vector&& vector, VectorId id) {
                                if (!allowance.rejection_of(vector)) {
                                    plan.push_back({id, encode(vector)});
                                }
                            });
        return plan;
    }

    Precompilers::Progress compile(const Plan& plan, const DeviceOptions& options,
                                   std::unique_ptr<WorkerProcess> first) const {
        std::vector<const Task*> tasks;
        std::ranges::transform(plan, std::back_inserter(tasks), [](const Task& task) { return &task; });
        order_for_reuse(tasks);
        const std::size_t count = jobs_ ? *jobs_ : std::max<std::size_t>(1, compile_.precompilers(0));
        Precompilers precompilers(
            {count, options, CompileQueue::Extent::kWhole}, tasks, [] { return std::pair<std::size_t, std::size_t>(); },
            std::move(first));
        constexpr double kSecondsBetweenLines = 15;
        Clock::time_point next_line = in_seconds(kSecondsBetweenLines);
        while (precompilers.progress().precompilers_left > 0 && !stop_requested()) {
            std::this_thread::sleep_for(std::chrono::milliseconds(50));
            if (Clock::now() >= next_line) {
                const auto left = static_cast<std::int64_t>(precompilers.progress().tasks_left);
                fmt::print(stderr, "{} of {} vectors\n", with_commas(std::ssize(plan) - left),
                           with_commas(std::ssize(plan)));
                next_line = in_seconds(kSecondsBetweenLines);
            }
        }
        return precompilers.progress();
    }

    SelectionFlags selection_;
    DeviceFlags device_;
    CompileFlags compile_;
    RunChoice choice_;
    std::optional<std::int64_t> jobs_;
    std::vector<std::string> known_files_;
};

const Registration<WarmCommand> kWarm({"warm", Activity::kRunning,
                                       "Compile the kernels that a run will need, without a card",
                                       "--all --suite quick --chip n300"});

}  // namespace
}  // namespace sweep
