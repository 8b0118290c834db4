#include "harness/devices/ttnn/interpreter.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "harness/devices/ttnn/workspace.h"
#include "harness/process/process.h"
#include "shard_spec/error.h"
#include "sweeps/json/json_input.h"

namespace sweep {
namespace {

// The one line that the script writes to its channel. Throws InputError.
std::string ask_interpreter(const DeviceOptions& options, const std::string& script) {
    constexpr double kMostSeconds = 300;
    const std::string python = interpreter_of(options);
    std::optional<Process> process;
    try {
        process.emplace(Launch{.program = python,
                               .arguments = {"-c", script},
                               .environment = {"SWEEP_SIMULATOR=" + options.simulator}},
                        Process::Guardian::kNone);
    } catch (const std::system_error& error) {
        throw InputError(error.what());
    }
    const Clock::time_point deadline = in_seconds(kMostSeconds);
    while (!process->inbox().ends_with('\n')) {
        if (process->wait(deadline) != Process::Event::kData) {
            const std::string ending = describe_ending(process->end());
            const std::string log = process->log_tail();
            throw InputError(fmt::format("{} {}{}{}", python, Clock::now() < deadline ? ending : "hung",
                                         log.empty() ? "" : ": ", log.substr(log.rfind('\n') + 1)));
        }
    }
    return process->inbox();
}

// Python code that makes these files of the worker's modules, and runs the last. It needs no folder, since the cache
// may be what is wrong. As for the worker, the current folder is not searched for packages.
std::string as_one_script(const std::vector<std::string_view>& modules) {
    std::string script = "import os, sys, types\nsys.path[:] = [path for path in sys.path if path]\n";
    for (const std::string_view name : modules) {
        script += fmt::format("module = sys.modules['{0}'] = types.ModuleType('{0}')\nexec({1}, vars(module))\n", name,
                              dump_json(worker_files().at(std::string(name) + ".py")));
    }
    return script;
}

}  // namespace

bool has_ttnn(const DeviceOptions& options) {
    try {
        return ask_interpreter(options, as_one_script({"ttnn_package"}) +
                                            "os.write(3, b'yes\\n' if module.find_ttnn() else b'no\\n')\n") != "no\n";
    } catch (const InputError&) {
        return interpreter_of(options) != kUsualInterpreter;
    }
}

std::vector<Check> check_interpreter(const DeviceOptions& options) {
    try {
        const Json answer = parse_json(ask_interpreter(
            options, as_one_script({"ttnn_package", "simulator", "needs"}) + "module.answer_doctor()\n"));
        std::vector<Check> checks;
        for (const Json& check : required_key(answer, "the answer", "checks")) {
            checks.push_back({check.at("name"),
                              parse_name<CheckStatus>("status", check.at("status").get<std::string>()),
                              check.at("found"), check.at("cure")});
        }
        return checks;
    } catch (const InputError& error) {
        return {{"interpreter", CheckStatus::kMissing, error.what(),
                 "give --python an interpreter, of Python 3.10 or newer, that has had `pip install ttnn torch`"}};
    }
}

}  // namespace sweep
