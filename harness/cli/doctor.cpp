// sweep doctor: whether a real run can start, and how to mend what it lacks.
#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <nlohmann/json.hpp>

#include "harness/cli/flags/device_flags.h"
#include "harness/devices/target_chip.h"
#include "harness/devices/ttnn/interpreter.h"
#include "harness/devices/ttnn/kernel_cache.h"
#include "harness/devices/ttnn/workspace.h"
#include "harness/investigate/subject.h"
#include "harness/process/stop.h"
#include "harness/trial/worker.h"
#include "results/reports/wording.h"
#include "sweeps/json/json_input.h"

namespace sweep {
namespace {

// `look` returns what it found, or throws.
Check check_by_trying(const char* name, const char* cure, const std::function<std::string()>& look) {
    try {
        return {name, CheckStatus::kOk, look()};
    } catch (const Interrupted&) {
        throw;
    } catch (const std::exception& error) {
        return {name, CheckStatus::kMissing, error.what(), cure};
    }
}

bool shell_can_run(const std::string& command) {
    Process shell({.program = "/bin/sh",
                   .arguments = {"-c", R"(set -f; for word in $1; do case $word in *[\"\'\$\(\{=\;]*) exit;; esac
                                          command -v "$word"; exit; done)",
                                 "sh", command}},
                  Process::Guardian::kShell);
    shell.hang_up(10);
    return shell.end() == 0;
}

class DoctorCommand final : public Command {
    void declare(Flags& flags) override {
        device_.declare(flags);
        flags.add("--json", json_, "Write JSON");
    }

    ExitStatus run() override {
        stop_on_signals();
        std::signal(SIGPIPE, SIG_IGN);
        if (device_.options.device.empty() && device_.faults.empty()) {
            device_.options.device = "ttnn";
        }
        const DeviceOptions options = device_.resolve();
        if (options.device != "model") {
            check_host(options);
        }
        for (const std::int64_t id : device_.device_ids.empty() ? std::vector<std::int64_t>{0} : device_.device_ids) {
            try_device(options, id);
        }
        const bool can_start = !is_missing_any();
        json_ ? print_json(can_start) : print_text(can_start);
        return can_start ? kExitOk : kExitFailures;
    }

    Check* find_check(std::string_view name) {
        const auto found = std::ranges::find(checks_, name, &Check::name);
        return found == checks_.end() ? nullptr : &*found;
    }

    bool is_missing_any() const { return std::ranges::count(checks_, CheckStatus::kMissing, &Check::status) > 0; }

    void check_host(const DeviceOptions& options) {
        checks_ = check_interpreter(options);
        checks_.push_back(check_by_trying("cache", "set TT_METAL_CACHE to a folder that you can write to", [&] {
            const Workspace workspace(interpreter_of(options));
            return cache_folder().string();
        }));
        if (find_check("simulator") != nullptr) {
            checks_.push_back({"lock folder", CheckStatus::kOk, "a simulator needs none"});
            checks_.push_back({"reset command", CheckStatus::kOk, "a simulator needs none"});
            return;
        }
        checks_.push_back(check_by_trying(
            "lock folder", "set SWEEP_LOCK_DIR to a folder that all users of the cards can write to", [&] {
                const CardLease lease(find_card(options.device_id).name);
                return lock_folder().string();
            }));
        const std::string& command = options.reset_command.empty() ? options.card_reset_command : options.reset_command;
        if (command.empty()) {
            checks_.push_back({"reset command", CheckStatus::kWarning,
                               "there is none, so a card that hangs is lost to the run",
                               fmt::format("give {}", kResetExample)});
        } else if (!shell_can_run(command)) {
            checks_.push_back({"reset command", CheckStatus::kWarning,
                               "the shell cannot find the program of: " + command,
                               "pip install tt-smi, or give the program's whole path"});
        } else {
            checks_.push_back({"reset command", CheckStatus::kOk, command + " (it was not run)"});
        }
    }

    // The interpreter may be a worker of the user's own, and the card one that the driver does not list, so a device
    // that opens overrules those two checks.
    static bool may_be_overruled(const Check& check) { return check.name == "interpreter" || check.name == "card"; }

    void try_device(DeviceOptions options, std::int64_t id) {
        const auto blocks = [](const Check& check) {
            return check.status == CheckStatus::kMissing && !may_be_overruled(check) && check.name != "device" &&
                   check.name != "vector";
        };
        const Check skipped{"vector", CheckStatus::kSkipped, "it needs all of the above"};
        if (std::ranges::any_of(checks_, blocks)) {
            checks_.push_back(skipped);
            return;
        }
        options.device_id = id;
        options.reset_command = options.card_reset_command = "";
        std::optional<Worker> worker;
        Check opening = check_by_trying(
            "device", "mend what the message names; if the card is wedged, reset it with tt-smi -r", [&] {
                const Target target = worker.emplace(options).open();
                for (Check& check : checks_) {
                    if (check.status == CheckStatus::kMissing && may_be_overruled(check)) {
                        check = {check.name, CheckStatus::kOk, "the worker opens its device"};
                    }
                }
                if (std::string note = release_note(rules_for(options, target).runtime); !note.empty()) {
                    checks_.push_back({"release", CheckStatus::kWarning, std::move(note)});
                }
                return describe_opened(options, target);
            });
        if (opening.status == CheckStatus::kOk) {
            checks_.push_back(std::move(opening));
            checks_.push_back(worker->open().platform == "mock"
                                  ? Check{"vector", CheckStatus::kMissing,
                                          "TT-NN's mock computes nothing, so no vector can pass",
                                          "unset TT_METAL_MOCK_CLUSTER_DESC_PATH, or give --simulator FILE"}
                                  : try_one_vector(*worker));
            return;
        }
        const auto explains = [](const Check& check) {
            return check.status == CheckStatus::kMissing && may_be_overruled(check);
        };
        if (std::ranges::none_of(checks_, explains)) {
            checks_.push_back(std::move(opening));
        }
        checks_.push_back(skipped);
    }

    static std::string describe_opened(const DeviceOptions& options, const Target& target) {
        const Run run{.device = options.device,
                      .platform = target.platform,
                      .arch = target.arch,
                      .board = target.board,
                      .runtime = target.runtime,
                      .chip = std::string(chip_for(options, target).name)};
        return fmt::format("{}, grid {}x{}", describe_device(run), target.grid_x, target.grid_y);
    }

    static Check try_one_vector(Worker& worker) {
        return check_by_trying(
            "vector", "mend the warnings above first; if the card is wedged, reset it with tt-smi -r", [&] {
                std::string failure;
                for (const Vector& vector : health_check_vectors()) {
                    const Result result = worker.run(vector).result();
                    const std::string call = fmt::format("{} {}", vector.op->name, describe(vector));
                    if (result.status == Status::kPass) {
                        return call + " passed";
                    }
                    failure = fmt::format("{} gave {}: {}", call, describe_status(result), printable(result.message));
                    if (result.status == Status::kTimeout) {
                        break;
                    }
                }
                throw MachineError(failure);
            });
    }

    void print_text(bool can_start) const {
        for (const Check& check : checks_) {
            fmt::print("{:<8} {:<14} {}\n", name_of(check.status), check.name, check.found);
            if (!check.cure.empty()) {
                fmt::print("{:<23} to mend that: {}\n", "", check.cure);
            }
        }
        fmt::print("\n{}\n", can_start ? "A run can start." : "A run cannot start until what is missing is mended.");
        suggest((can_start ? "sweep run --op hardswish --suite smoke" : "sweep doctor") + typed_flags());
    }

    void print_json(bool can_start) const {
        Json checks = Json::array();
        for (const Check& check : checks_) {
            checks.push_back({{"name", check.name},
                              {"status", name_of(check.status)},
                              {"found", check.found},
                              {"cure", check.cure.empty() ? Json() : Json(check.cure)}});
        }
        fmt::print("{}\n", dump_json({{"ok", can_start}, {"checks", checks}}));
    }

    DeviceFlags device_;
    bool json_ = false;
    std::vector<Check> checks_;
};

const Registration<DoctorCommand> kDoctor({"doctor", Activity::kRunning,
                                           "Check what a real run needs, and say how to mend what is missing",
                                           "--simulator libttsim_wh.so"});

}  // namespace
}  // namespace sweep
