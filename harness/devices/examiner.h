// Judging one device's outputs, with the side calls that this takes: a twin, or `identity` on special values.
#pragma once

#include "harness/devices/twins.h"
#include "harness/devices/verdict.h"

namespace sweep {

// Calls that have the kernels of the side calls which the job may need.
std::vector<Vector> possible_side_calls(const Job& job);

// For each output: begin(), then answer each of next_call(), then finish().
class Examiner {
public:
    // False if next_call() is sure to have none for this job, unless another job's side call comes first.
    bool may_need_call(const Job& job) const;

    // What the three refer to must stay as it is until finish().
    void begin(const Job& job, const Expected& expected, Output output);
    std::optional<SideCall> next_call();
    // With no data if the call failed, for that reason.
    void answer(const HostTensor& output, std::string failure);
    void finish(Result& result);

    // For a new process.
    void forget_twins() { twins_.forget(); }
    // After a reset, since a sick device may have answered.
    void forget_traits() { traits_.clear(); }

private:
    bool lacks_traits(const Job& job) const;

    Twins twins_;
    std::map<DType, PlatformTraits> traits_;
    std::vector<std::byte> special_values_;

    const Job* job_ = nullptr;
    Expected expected_;
    Output output_;
    Judgement judgement_;
    bool asked_for_traits_ = false;
};

}  // namespace sweep
