// The flags of a command that tries vectors of its own on the device of a stored run.
#pragma once

#include "harness/cli/flags/device_flags.h"
#include "harness/cli/flags/op_flags.h"
#include "harness/investigate/shrink.h"
#include "harness/investigate/subject.h"
#include "harness/trial/worker.h"

namespace sweep {

class TrialFlags {
public:
    // The budget without --calls. A call takes milliseconds on the model, and up to a minute on a simulator.
    struct DefaultCalls {
        std::int64_t model;
        std::int64_t ttnn;
    };

    void declare(Flags& flags);
    // Opens the device for these ops, and it stays open as long as this object lives. Throws InputError or
    // MachineError.
    TrialBudget open(const Run& run, const std::vector<std::string>& ops, DefaultCalls calls);

    // The rest is for after open(). This is empty unless the device is a card that the subject's failure may harm.
    std::string why_held_back(const Subject& subject) const;
    // One more call, in a new worker with TT-NN's watcher and its asserts on. It is the last use of the device.
    Account watch(const Vector& vector);
    const RuleBook& rules() const { return rules_; }
    // The stored run, with the device and the settings that were opened: what a rerun line needs.
    const Run& as_opened() const { return opened_; }

private:
    DeviceFlags device_;
    OpFlags ops_;
    std::optional<std::int64_t> calls_;
    std::optional<Worker> worker_;
    RuleBook rules_;
    Run opened_;
};

}  // namespace sweep
