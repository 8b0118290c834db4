// The flags of a command that tries vectors of its own on the device of a stored run.
#pragma once

#include "harness/cli/flags/device_flags.h"
#include "harness/cli/flags/op_flags.h"
#include "harness/investigate/investigation.h"
#include "harness/investigate/subject.h"

namespace sweep {

class TrialFlags {
public:
    void declare(Flags& flags);
    // Opens the device for these ops, and it stays open as long as this object lives. Throws InputError or
    // MachineError.
    Worker& open(Database& database, const Run& run, const std::vector<std::string>& ops);
    std::optional<std::int64_t> calls() const { return calls_; }

    // The rest is for after open(). One more call, in a new worker with TT-NN's watcher and its asserts on. It is the
    // last use of the device.
    Account watch(const Vector& vector);
    // The stored run, with the device and the settings that were opened: what a rerun line needs.
    const Run& as_opened() const { return opened_; }

private:
    DeviceFlags device_;
    OpFlags ops_;
    std::optional<std::int64_t> calls_;
    std::vector<std::string> known_files_;
    std::optional<Worker> worker_;
    Run opened_;
};

// Prints to the standard error. On the model an experiment takes a moment, so there it prints only warnings.
Teller progress_teller(const Worker& worker);

}  // namespace sweep
