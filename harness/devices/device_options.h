// Which device to open, and how to treat it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include <set>
#include "kernels/judge/criteria.h"
#include "results/conditions/rule_book.h"

namespace sweep {

// An empty string is a flag that was not given.
struct DeviceOptions {
    // "model" or "ttnn".
    std::string device{};
    std::string chip{};
    std::string python{};
    // The whole path of a simulator's library.
    std::string simulator{};
    // These two are lists with commas: planted faults, and rules that are switched off.
    std::string fault{};
    std::string allow{};
    // The release whose rules hold, in place of the device's.
    std::string runtime{};
    std::string reset_command{};
    // $TT_SMI_RESET_COMMAND, which stands in for the flag on a card alone.
    std::string card_reset_command{};
    std::int64_t device_id = 0;
    // The name of that card, once it has been looked up.
    std::string card{};
    // What KnownIssues::skips() and hazards() gave.
    std::string skips{};
    std::string hazards{};
    // With TT-NN's watcher and its asserts on.
    bool watcher = false;
    std::optional<double> timeout_seconds{};
    bool perf = false;
    Criteria criteria{};
    // For a precompiler, which compiles its jobs and launches none: the card to compile for, such as "n300-8x8", or
    // empty for the one that opened last.
    std::optional<std::string> compile_for{};
};

// What the device says of itself once it is open. What a worker does not report is empty.
struct Target {
    // "model", "simulator", "mock" or "card".
    std::string platform{};
    // "wormhole" or "blackhole".
    std::string arch{};
    std::string board{};
    int grid_x = 0;
    int grid_y = 0;
    int dram_banks = 0;
    std::optional<std::int64_t> usable_l1_bytes{};
    std::string runtime{};
    std::string runtime_commit{};
    // What the worker can do beyond protocol 1.
    std::set<std::string, std::less<>> extensions{};
    // A folder with a file for each kernel key that has been compiled for such a device.
    std::string compiled_keys{};
    // A hash of the runtime's code, or "unknown". Empty if the worker offers none.
    std::string fingerprint{};
    // The same without its kernels' sources, and with its compiler and its settings.
    std::string host_fingerprint{};
};

constexpr std::string_view kUsualInterpreter = "python3";

// --python, or else $SWEEP_PYTHON or the usual one.
std::string interpreter_of(const DeviceOptions& options);

RuleBook rules_for(const DeviceOptions& options, const Target& info);

}  // namespace sweep
