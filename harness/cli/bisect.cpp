// sweep bisect: the first interpreter, or with `git bisect run` the first commit, at which a vector changes.
#include <fmt/format.h>

#include <csignal>

#include <nlohmann/json.hpp>
#include "harness/cli/flags/device_flags.h"
#include "harness/cli/flags/op_flags.h"
#include "harness/cli/flags/run_flags.h"
#include "harness/investigate/bisection.h"
#include "harness/investigate/subject.h"
#include "harness/process/stop.h"
#include "harness/trial/worker.h"
#include "results/reports/wording.h"
#include "sweeps/json/json_input.h"

namespace sweep {
namespace {

class BisectCommand final : public Command {
    struct Step {
        std::string python;
        std::string runtime{};
        Result result{};
    };

    void declare(Flags& flags) override {
        flags.add("ID", id_, "The vector's id, or the start of it");
        flags.require("ID");
        flags.add_several("--python", pythons_, "The interpreters, oldest first");
        flags.add("--git", for_git_,
                  "Try one interpreter, and exit as `git bisect run` needs: 0 good, 1 bad, 125 skip");
        flags.add("--fixed", seeks_fix_, "With --git: a pass is the new behaviour, and so exits with 1");
        flags.add("--max-ulp", most_ulps_, "With --git: a larger error counts as a failure", 0, 1e30);
        flags.add("--json", json_, "Write JSON");
        choice_.declare(flags);
        device_.declare_without_python(flags);
        ops_.declare(flags);
    }

    ExitStatus run() override {
        if (!for_git_) {
            return search();
        }
        try {
            return judge_for_git();
        } catch (const std::exception& error) {
            // Any lower status would mark the commit.
            fmt::print(stderr, "error: {}\n", error.what());
            return kExitAbortBisection;
        }
    }

    void load() {
        stop_on_signals();
        std::signal(SIGPIPE, SIG_IGN);
        Database database = open_database(choice_.database);
        subject_ = find_subject(database, id_, choice_.number(database));
        // Each interpreter is held to its own release's rules.
        subject_.run.settings.erase("runtime");
        ops_.read(subject_.run);
    }

    // An interpreter that does not work gives no verdict, as a commit that does not build gives none.
    Step try_with(const std::string& python) {
        device_.options.python = python;
        const DeviceOptions options = device_.resolve_like(subject_.run);
        Step step{options.device == "model" ? "the model" : interpreter_of(options)};
        try {
            ops_.connect({std::string(subject_.vector.op->name)}, options);
            Worker worker(options);
            const Target target = worker.open();
            step.runtime = target.runtime;
            ops_.find_dtypes([&](const Vector& vector) { return worker.try_vector(vector); });
            const Vector vector = runnable_vector(subject_.stored.json);
            if (const std::string why = worker.why_held_back(subject_.result.value_or(Result{}), subject_.run.platform);
                !why.empty()) {
                throw InputError(why);
            }
            step.result = worker.try_within_budget(vector);
        } catch (const InputError& error) {
            step.result.message = error.what();
        } catch (const MachineError& error) {
            step.result.message = error.what();
        }
        if (stop_requested()) {
            throw Interrupted();
        }
        const std::string ulps =
            step.result.max_ulp_error ? fmt::format(", {:.3g} ULP", *step.result.max_ulp_error) : "";
        fmt::print(json_ ? stderr : stdout, "{} {}: {}{}{}{}\n", step.python, step.runtime,
                   describe_status(step.result), ulps, step.result.message.empty() ? "" : ": ",
                   printable(step.result.message));
        return step;
    }

    ExitStatus judge_for_git() {
        if (pythons_.size() > 1) {
            throw InputError("--git takes one interpreter: the one that has the build");
        }
        load();
        const Result result = try_with(pythons_.empty() ? "" : pythons_[0]).result;
        if (!has_verdict(result.status)) {
            return kExitSkipCommit;
        }
        const bool fails = is_failure(result.status) || (most_ulps_ && result.max_ulp_error > most_ulps_);
        return fails != seeks_fix_ ? kExitFailures : kExitOk;
    }

    ExitStatus search() {
        if (pythons_.size() < 2 || seeks_fix_ || most_ulps_) {
            throw InputError(
                "give two or more interpreters after --python, oldest first; --fixed and --max-ulp need --git");
        }
        load();
        std::map<std::size_t, Step> steps;
        const std::optional<FirstChange> change = find_first_change(
            pythons_.size(), [&](std::size_t index) { return (steps[index] = try_with(pythons_[index])).result; });
        const auto judged =
            std::ranges::count_if(steps, [](const auto& step) { return has_verdict(step.second.result.status); });
        if (json_) {
            Json json{{"id", subject_.stored.id},
                      {"first", nullptr},
                      {"before", nullptr},
                      {"change", nullptr},
                      {"runs", Json::array()}};
            for (const auto& [index, step] : steps) {
                json["runs"].push_back(step_json(step));
            }
            if (change) {
                json.update({{"first", step_json(steps[change->first])},
                             {"before", step_json(steps[change->before])},
                             {"change", change->words}});
            }
            fmt::print("{}\n", dump_json(json));
        } else if (change) {
            const Step& first = steps[change->first];
            fmt::print("\nIt first changes at {} (TT-NN {}){}: {}\n", first.python, first.runtime,
                       change->first > change->before + 1 ? ", or at one just before it that gave no verdict" : "",
                       change->words);
        } else if (judged > 1) {
            fmt::print("\nNeither its verdict nor its accuracy changes.\n");
        }
        if (judged < 2) {
            fmt::print(stderr, "error: fewer than two of the interpreters gave a verdict\n");
            return kExitNothingToRun;
        }
        return kExitOk;
    }

    static Json step_json(const Step& step) {
        const Result& result = step.result;
        return {{"python", step.python},
                {"runtime", step.runtime},
                {"status", name_of(result.status)},
                {"message", result.message},
                {"max_ulp_error", result.max_ulp_error ? Json(*result.max_ulp_error) : Json()}};
    }

    std::string id_;
    std::vector<std::string> pythons_;
    bool for_git_ = false;
    bool seeks_fix_ = false;
    std::optional<double> most_ulps_;
    bool json_ = false;
    RunChoice choice_;
    DeviceFlags device_;
    OpFlags ops_;
    Subject subject_;
};

const Registration<BisectCommand> kBisect({"bisect", Activity::kComparing,
                                           "Find the first release or commit at which a vector changes",
                                           "3fa9c1d2 --python old/bin/python new/bin/python"});

}  // namespace
}  // namespace sweep
