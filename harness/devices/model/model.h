// The built-in device: it refuses what TT-NN refuses, and computes the rest in real tile formats.
#pragma once

#include <atomic>

#include "harness/devices/model/fault.h"
#include "harness/devices/model/order.h"
#include "results/conditions/rule_book.h"

namespace sweep {

// What a worker process and its worker both see.
struct ModelStatus {
    static constexpr int kOutsideDevice = -1;

    Board board;
    // A Stage, or kOutsideDevice.
    std::atomic<int> stage;
};

class Model {
public:
    Model(const Chip& chip, const std::string& runtime, Faults faults, ModelStatus& status);

    // The order says where in the two segments its tensors lie.
    Account run(const ModelOrder& order, const std::byte* inputs, std::byte* outputs);

private:
    void enter(Stage stage, const Vector& vector);
    void check_rules(const Vector& vector) const;
    void call_op(const Vector& vector, const DeviceTensor& input, const DeviceTensor& output, std::byte* host);
    void run_on_device(const ModelOrder& order, const std::byte* inputs, std::byte* outputs, Account& account);

    RuleBook rules_;
    Faults faults_;
    ModelStatus& status_;
    DeviceMemory memory_;
};

}  // namespace sweep
