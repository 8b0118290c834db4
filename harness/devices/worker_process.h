// A device in a process of its own, which takes jobs and answers them in order. Each device is one subclass.
#pragma once

#include <deque>
#include <memory>

#include "harness/devices/device_options.h"
#include "harness/devices/job.h"
#include "harness/process/process.h"
#include "results/store/result.h"
#include "shard_spec/error.h"

namespace sweep {

// Another process has the card open, so a reset would be the wrong cure.
class CardInUse : public MachineError {
public:
    using MachineError::MachineError;
};

// No verdict, through no fault of the device.
Result harness_failure(std::string_view cause);

class WorkerProcess {
public:
    explicit WorkerProcess(DeviceOptions options) : options_(std::move(options)) {}
    virtual ~WorkerProcess() = default;

    // Starts a process, unless one runs. Several can so open their devices at once.
    void launch();
    // Launches, and waits until the device is open. Throws InputError or MachineError.
    Target open();
    // Drops the jobs that are under way.
    void close();
    bool is_running() const { return process_ != nullptr; }

    // Whether another job now would keep the device busier.
    bool wants_job() const { return jobs_.empty() || has_room(); }
    const Job& oldest_job() const { return jobs_.front(); }
    bool is_idle() const { return jobs_.empty(); }
    // Returns a result at once if the job cannot be prepared, as when memory runs out.
    std::optional<Result> send(Job job);
    // The oldest job's. If the process dies or hangs, that job takes the blame and the others are dropped.
    Result receive();

    // Whether the last result is that of a side call, in which the process died or hung, and not the job's own.
    bool was_lost_in_side_call() const { return lost_in_side_call_; }

    // The user's reset command has succeeded, or there is none.
    virtual void on_reset() {}

protected:
    virtual std::unique_ptr<Process> start_process() = 0;
    virtual Target await_device() = 0;
    virtual double seconds_to_close() const = 0;
    virtual bool has_room() const = 0;
    virtual void submit(const Job& job) = 0;
    // The job's result, if all of it is in the inbox. Throws std::exception for a message that breaks the protocol.
    virtual std::optional<Result> take_result(const Job& job) = 0;
    // Where the oldest job has got to; empty while the harness itself is at work.
    virtual std::optional<Stage> stage() const = 0;
    // Whether the oldest job is at a side call (examiner.h).
    virtual bool is_in_side_call() const = 0;
    virtual double default_timeout_seconds(const Vector& vector) const = 0;
    // What the log makes of a process that has ended, if it says more than that it crashed.
    virtual std::optional<Result> read_last_words(const std::string& /*log*/) const { return std::nullopt; }

    // The oldest job has all its time again, as after a wait for another process's compiler.
    void restart_timeout() { deadline_ = in_seconds(timeout_seconds_); }

    const DeviceOptions& options() const { return options_; }
    Process& process() { return *process_; }
    const std::deque<Job>& jobs() const { return jobs_; }

private:
    Result lose_process(std::optional<double> hung_seconds);

    DeviceOptions options_;
    std::unique_ptr<Process> process_;
    std::optional<Target> info_;
    std::deque<Job> jobs_;
    double timeout_seconds_ = 0;
    Clock::time_point deadline_;
    bool lost_in_side_call_ = false;
    std::int64_t number_ = 0;
    std::int64_t answered_ = 0;
};

// Workers are numbered from 1, or after those that a resumed run has had.
void number_workers_after(std::int64_t number);

}  // namespace sweep
