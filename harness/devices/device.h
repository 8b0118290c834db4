// A device that keeps working: its card is held while it is open, and it is reset after a crash or a hang.
#pragma once

#include <functional>

#include "harness/devices/ttnn/card_lease.h"
#include "harness/devices/worker_process.h"

namespace sweep {

class Device {
public:
    explicit Device(DeviceOptions options);
    ~Device();

    const DeviceOptions& options() const { return options_; }
    const WorkerProcess& process() const { return *process_; }

    // Starts the process without waiting for its device, so that several can open at once.
    void launch();
    // A device that does not open gets one reset and a second try, unless another process is using it. Throws
    // InputError or MachineError.
    const Target& open(const std::function<void()>& before_reset = [] {});
    // The next call starts a new one.
    void end_process() { process_->close(); }
    // Also lets go of the card.
    void close();
    bool holds_card() const { return lease_.has_value(); }
    // Another worker waits for this one to close, so that it can reset.
    bool is_in_the_way() const { return lease_ && lease_->is_wanted(); }

    // As WorkerProcess has them. The first call after a crash or a hang resets the device.
    std::optional<Answer> send(const Call& call);
    Answer receive();
    Answer call(const Call& call);

    // Whether there has been a crash or a hang since the last reset.
    bool needs_reset() const { return needs_reset_; }
    void reset();
    // For a crash or a hang that the caller looks into first.
    void put_off_reset() { needs_reset_ = false; }
    std::int64_t resets() const { return resets_; }
    // What went wrong with the reset command, once.
    std::string take_complaint() { return std::exchange(complaint_, {}); }

private:
    const Target& open_once();
    const std::string& reset_command() const;

    DeviceOptions options_;
    // Empty once the device is known to be no card. It outlives the process.
    std::optional<CardLease> lease_;
    std::unique_ptr<WorkerProcess> process_;
    bool needs_reset_ = false;
    std::int64_t resets_ = 0;
    std::string complaint_;
};

}  // namespace sweep
