// A device in a process of its own, which takes calls and answers them in order. Each device is one subclass.
#pragma once

#include <deque>
#include <memory>

#include "harness/devices/call.h"
#include "harness/devices/device_options.h"
#include "harness/process/process.h"
#include "shard_spec/error.h"

namespace sweep {

// Another process has the card open, so a reset would be the wrong cure.
class CardInUse : public MachineError {
public:
    using MachineError::MachineError;
};

class WorkerProcess {
public:
    explicit WorkerProcess(DeviceOptions options) : options_(std::move(options)) {}
    virtual ~WorkerProcess() = default;

    // Starts a process, unless one runs. Several can so open their devices at once.
    void launch();
    // Launches, and waits until the device is open. Throws InputError or MachineError.
    const Target& open();
    // Drops the calls that are under way.
    void close();
    bool is_running() const { return process_ != nullptr; }
    // Counts the processes that have been started.
    std::int64_t launches() const { return launches_; }

    // Whether another call now would keep the device busier.
    bool wants_call() const { return is_idle() || has_room(); }
    bool is_idle() const { return timeouts_.empty(); }
    // Returns an answer at once if the call cannot be sent, as when memory runs out.
    std::optional<Answer> send(const Call& call);
    // The oldest call's. If the process dies or hangs, that is this call's ending, and the others are dropped.
    Answer receive();
    // With no other call under way.
    Answer call(const Call& call);

    // The user's reset command has succeeded, or there is none.
    virtual void on_reset() {}

protected:
    virtual std::unique_ptr<Process> start_process() = 0;
    virtual Target await_device() = 0;
    virtual double seconds_to_close() const = 0;
    virtual void on_close() {}
    virtual bool has_room() const = 0;
    virtual void submit(const Call& call) = 0;
    // The oldest call's answer, if all of it is in the inbox. Throws std::exception for a message that breaks the
    // protocol.
    virtual std::optional<Answer> take_answer() = 0;
    // Where the oldest call has got to; empty while the harness itself is at work.
    virtual std::optional<Stage> stage() const = 0;
    virtual double default_timeout_seconds(const Vector& vector) const = 0;
    // What the log makes of a process that has ended, if it says more than that it died.
    virtual std::optional<Account> read_last_words(const std::string& /*log*/) const { return std::nullopt; }
    // Before the process is dropped: adds what else it has left to the account of a crash or a hang.
    virtual void add_traces(Account& /*account*/) {}

    // The oldest call has all its time again, as after a wait for another process's compiler.
    void restart_timeout() { deadline_ = in_seconds(timeouts_.front()); }

    const DeviceOptions& options() const { return options_; }
    Process& process() { return *process_; }
    std::size_t calls_under_way() const { return timeouts_.size(); }

private:
    Account lose_process(bool hung);

    DeviceOptions options_;
    std::unique_ptr<Process> process_;
    std::optional<Target> target_;
    // The seconds that each call under way may take.
    std::deque<double> timeouts_;
    Clock::time_point deadline_;
    std::int64_t launches_ = 0;
};

}  // namespace sweep
