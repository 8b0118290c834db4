// Looking after one worker: resets, health probes and controls.
#pragma once

#include "harness/worker.h"

namespace sweep {

class Supervisor {
public:
    enum class Health : std::uint8_t {
        kHealthy,
        // A probe failed, and passed after a reset.
        kRecovered,
        kSick,
    };

    explicit Supervisor(DeviceOptions options);

    const DeviceOptions& options() const { return options_; }
    Worker& worker() { return *worker_; }

    // A device that does not open gets one reset and a second try. Throws InputError or MachineError.
    Target open();

    Job job_for(Vector vector, Work work = Work::kOp) const;
    // Worker::receive, which also notes a crash or a hang.
    Result receive();
    // With no other job under way. After a crash or a hang, it resets the device first.
    Result run(Job job);
    // The next job has a worker that has run nothing, or only probes.
    void freshen();
    // For wrong values: tries the same tensors without the op, and blames the transfer if that fails too.
    void add_control(const Vector& vector, Result& result);

    // Whether there has been a crash or a hang since the last reset.
    bool needs_reset() const { return needs_reset_; }
    // With no job under way.
    Health examine();
    // Why the last probe failed.
    const std::string& symptom() const { return symptom_; }
    // What went wrong with the reset command, once.
    std::string take_complaint() { return std::exchange(complaint_, {}); }

private:
    void reset();
    Status probe();

    DeviceOptions options_;
    std::unique_ptr<Worker> worker_;
    std::vector<Vector> probes_;
    bool needs_reset_ = false;
    // Whether the worker is one that a probe started, and has run nothing else.
    bool only_probed_ = false;
    std::string symptom_;
    std::string complaint_;
};

}  // namespace sweep
