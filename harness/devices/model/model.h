// The built-in device: it refuses what TT-NN refuses, and computes the rest in real tile formats.
#pragma once

#include <atomic>

#include "harness/devices/examiner.h"
#include "harness/devices/job.h"
#include "harness/devices/model/fault.h"
#include "harness/devices/verdict.h"
#include "results/conditions/rule_book.h"

namespace sweep {

// What a worker process and its worker both see.
struct ModelStatus {
    static constexpr int kOutsideDevice = -1;

    Board board;
    // A Stage, or kOutsideDevice.
    std::atomic<int> stage;
    std::atomic<bool> in_side_call;
};

class Model {
public:
    Model(const Chip& chip, const std::string& runtime, Faults faults, ModelStatus& status);

    // Makes the input, runs the job and judges the output.
    Result run(const Job& job);

private:
    void enter(Stage stage, const Vector& vector);
    void check_rules(const Vector& vector) const;
    void call_op(const Vector& vector, const DeviceTensor& input, const DeviceTensor& output, PageBuffer& host);
    Output run_on_device(const Job& job, const HostTensor& input, PageBuffer& host, Result& result);
    // Empty if the device refused, which `result` then says.
    std::optional<Output> attempt(const Job& job, const HostTensor& input, PageBuffer& host, Result& result);

    RuleBook rules_;
    Faults faults_;
    ModelStatus& status_;
    DeviceMemory memory_;
    Oracle oracle_;
    Examiner examiner_;
    // A side call must leave the output of the job itself alone.
    PageBuffer own_output_;
    PageBuffer side_output_;
};

}  // namespace sweep
