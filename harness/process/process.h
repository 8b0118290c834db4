// A child process with a channel of its own on descriptor 3, and a log of what it prints.
#pragma once

#include <chrono>
#include <string>

#include "harness/process/descriptor.h"
#include "harness/process/spawn.h"

namespace sweep {

using Clock = std::chrono::steady_clock;

inline Clock::time_point in_seconds(double seconds) {
    return Clock::now() + std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

constexpr int kChannelDescriptor = 3;

class Process {
public:
    // A guardian is a shell that waits for us to die, however that happens, and then kills the process's group.
    enum class Guardian : std::uint8_t { kNone, kShell };
    enum class Event : std::uint8_t { kData, kEnded, kDeadline };

    // `launch.descriptors` become 4, 5, ...
    Process(Launch launch, Guardian guardian);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    // Never blocks: what does not fit is sent by later calls and waits.
    void send(std::string_view bytes);
    // Until the inbox grows. What a process sent before it ended comes first. Throws Interrupted.
    Event wait(Clock::time_point deadline);
    std::string& inbox() { return inbox_; }

    // The end of its standard output and error, and the last lines of that as text.
    std::string_view log() const { return log_; }
    std::string log_tail() const;

    // Closes the channel, which asks it to end, and waits a while for that.
    void hang_up(double seconds);
    // Kills it and all that it started. Returns its wait status.
    int end();

private:
    void flush();
    void read_log();
    // Returns whether the inbox grew.
    bool exchange(Clock::time_point deadline, int stop);
    bool has_ended() const;

    Descriptor channel_;
    Descriptor log_pipe_;
    Descriptor lifeline_;
    pid_t guardian_ = 0;
    pid_t process_ = 0;
    int wait_status_ = 0;
    std::string inbox_;
    std::string outbox_;
    std::string log_;
};

}  // namespace sweep
