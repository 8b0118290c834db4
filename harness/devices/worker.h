// A device that keeps working: its process is started again, reset and checked as needed, and failures get controls.
#pragma once

#include "harness/devices/controls.h"
#include "harness/devices/simulator_limits.h"
#include "harness/devices/ttnn/card_lease.h"
#include "harness/devices/worker_process.h"

namespace sweep {

// The first is enough, as long as it passes.
std::vector<Vector> health_check_vectors();

class Worker {
public:
    enum class Health : std::uint8_t {
        kHealthy,
        // A health check failed, and passed after a reset.
        kRecovered,
        kSick,
    };

    explicit Worker(DeviceOptions options,
                    std::shared_ptr<SimulatorLimits> limits = std::make_shared<SimulatorLimits>());
    Worker(Worker&&) = default;
    ~Worker();

    const DeviceOptions& options() const { return options_; }
    WorkerProcess& process() { return *process_; }

    // Starts the process without waiting for its device, so that several can open at once.
    void launch();
    // A device that does not open gets one reset and a second try, unless another process is using it. Throws
    // InputError or MachineError.
    Target open(const std::function<void()>& before_reset = [] {});
    // Also lets go of the card.
    void close();
    bool holds_card() const { return lease_.has_value(); }
    // Another worker waits for this one to close, so that it can reset.
    bool is_in_the_way() const { return lease_ && lease_->is_wanted(); }

    Job job_for(Vector vector, Work work = Work::kOp) const;
    // Returns a result at once if the job cannot run.
    std::optional<Result> send(Job job);
    // The oldest job's result. If the worker is then idle, the jobs after it were dropped.
    Result receive();
    // With no other job under way. After a crash or a hang, it resets the device first.
    Result run(Job job);
    // `run`, with the controls of a failure. The vector need not be legal.
    Result try_vector(const Vector& vector, Work work = Work::kOp);
    // The next job has a process that has run nothing, or only health checks.
    void freshen();
    // With no other job under way: see Controls.
    void add_controls(const Vector& vector, Result& result);

    // Whether there has been a crash or a hang since the last reset.
    bool needs_reset() const { return needs_reset_; }
    // With no job under way.
    Health examine();
    // Why the last health check failed.
    const std::string& symptom() const { return symptom_; }
    // What went wrong with the reset command, once.
    std::string take_complaint() { return std::exchange(complaint_, {}); }

private:
    Target open_once();
    const std::string& reset_command() const;
    void reset();
    // The worker's own answer, with no reset before it and no reading of a simulator's stop.
    Result attempt(Job job);
    Status check_health();

    DeviceOptions options_;
    std::shared_ptr<SimulatorLimits> limits_;
    // Empty once the device is known to be no card. It outlives the worker.
    std::optional<CardLease> lease_;
    std::unique_ptr<WorkerProcess> process_;
    std::vector<Vector> health_vectors_;
    Controls controls_;
    // By an op, its scalars and a dtype: how a side call for them cost the process.
    std::map<VectorId, std::string> side_call_losses_;
    bool needs_reset_ = false;
    // Whether the worker is one that a health check started, and has run nothing else.
    bool only_checked_ = false;
    std::string symptom_;
    std::string complaint_;
};

}  // namespace sweep
