// A device that keeps working: its card is held while it is open, and it is reset after a hang.
#pragma once

#include "harness/devices/ttnn/card_lease.h"
#include "harness/devices/ttnn/cards.h"
#include "harness/devices/worker_process.h"

namespace sweep {

constexpr std::string_view kResetExample = "--reset-command 'tt-smi -r $SWEEP_DEVICE_ID'";

class Device {
public:
    explicit Device(DeviceOptions options);
    ~Device();

    const DeviceOptions& options() const { return options_; }
    const WorkerProcess& process() const { return *process_; }

    // Starts the process without waiting for its device, so that several can open at once.
    void launch();
    // A device that has worked gets a second try, after a reset if our own worker has just died on it. Throws
    // InputError or MachineError.
    const Target& open();
    // The next call starts a new one.
    void end_process() { process_->close(); }
    // Also lets go of the card.
    void close();
    bool holds_card() const { return lease_.has_value(); }
    // Of a card that the driver lists.
    bool holds_listed_card() const { return lease_ && card_.is_listed; }
    // Another worker waits for this one to close, so that it can reset.
    bool is_in_the_way() const { return lease_ && lease_->is_wanted(); }

    // As WorkerProcess has them. A call resets the device first, if it needs that.
    std::optional<Answer> send(const Call& call);
    Answer receive();
    Answer call(const Call& call);

    // Whether there has been a hang since the last reset. Where no card can come to harm, a crash counts too.
    bool needs_reset() const { return needs_reset_; }
    void reset();
    // For a crash or a hang that the caller looks into first.
    void put_off_reset() { needs_reset_ = has_died_ = false; }
    // Whether it has ever got through an op, so that no setting can be why it refuses everything.
    bool has_worked() const { return has_worked_; }
    bool has_reset_command() const { return !reset_command().empty(); }
    // What the user should know of resets before a run on the open card.
    std::optional<std::string> reset_note();
    std::int64_t resets() const { return resets_; }
    // What went wrong with the reset command, once.
    std::string take_complaint() { return std::exchange(complaint_, {}); }

private:
    const Target& open_once();
    const std::string& reset_command() const;

    DeviceOptions options_;
    Card card_;
    // Empty once the device is known to be no card. It outlives the process.
    std::optional<CardLease> lease_;
    std::unique_ptr<WorkerProcess> process_;
    // Whether each call under way has an op.
    std::deque<bool> has_op_;
    bool needs_reset_ = false;
    bool has_died_ = false;
    bool has_worked_ = false;
    std::int64_t resets_ = 0;
    std::string complaint_;
};

}  // namespace sweep
