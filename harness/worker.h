// A device in a process of its own, which takes jobs and answers them in order. Each device is one subclass.
#pragma once

#include <deque>
#include <memory>

#include "harness/device_options.h"
#include "harness/job.h"
#include "harness/process/process.h"
#include "results/result.h"

namespace sweep {

class Worker {
public:
    explicit Worker(DeviceOptions options) : options_(std::move(options)) {}
    virtual ~Worker() = default;

    // Starts a process, unless one runs. Several can so open their devices at once.
    void launch();
    // Launches, and waits until the device is open. Throws InputError or MachineError.
    Target open();
    // Drops the jobs that are under way.
    void close();
    bool is_running() const { return process_ != nullptr; }

    // Whether another job now would keep the device busier.
    bool wants_job() const { return jobs_.empty() || has_room(); }
    void send(Job job);
    // The oldest job's. If the process dies or hangs, that job takes the blame and the others are dropped.
    Result receive();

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
    virtual double default_timeout_seconds(const Vector& vector) const = 0;
    // What the device's log says that it cannot do, if that is why the process ended.
    virtual std::string missing_feature(const std::string& /*log*/) const { return {}; }

    const DeviceOptions& options() const { return options_; }
    Process& process() { return *process_; }
    const std::deque<Job>& jobs() const { return jobs_; }

private:
    Result lose_process(std::optional<double> hung_seconds);

    DeviceOptions options_;
    std::unique_ptr<Process> process_;
    std::optional<Target> info_;
    std::deque<Job> jobs_;
    std::int64_t number_ = 0;
    std::int64_t answered_ = 0;
};

// Workers are numbered from 1, or after those that a resumed run has had.
void number_workers_after(std::int64_t number);

}  // namespace sweep
