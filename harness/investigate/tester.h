// A device for trying vectors one at a time, outside a run: what shrink, probe and audit use.
#pragma once

#include <memory>

#include "harness/devices/device_options.h"
#include "results/conditions/rule_book.h"
#include "results/store/result.h"

namespace sweep {

class Worker;

class Tester {
public:
    // Opens the device. Throws InputError or MachineError if it cannot.
    explicit Tester(const DeviceOptions& options);
    ~Tester();

    const Target& info() const { return info_; }
    // The rules for this chip and runtime.
    const RuleBook& rules() const { return rules_; }

    // Runs it, legal or not, in the worker that ran the last one. A wrong output gets its control, which sets the
    // stage. After a crash or a hang the device is reset, and the next vector has a fresh worker.
    Result run(const Vector& vector);
    // Upload and download alone, with no op.
    Result run_transfer(const Vector& vector);
    // The next vector has a fresh worker.
    void restart();

private:
    std::unique_ptr<Worker> worker_;
    Target info_;
    RuleBook rules_;
};

}  // namespace sweep
