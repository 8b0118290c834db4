#include "harness/process/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "harness/process/stop.h"

namespace sweep {
namespace {

constexpr std::size_t kLogBytes = 4096;
// A backtrace may follow the words that matter.
constexpr std::size_t kKeptLogBytes = 16 * kLogBytes;
constexpr int kLogLines = 20;
constexpr std::size_t kReadBytes = 65536;

struct Ends {
    Descriptor ours;
    Descriptor theirs;
};

Ends make_socket_pair() {
    std::array ends{-1, -1};
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
    return {{ends[0], "socketpair"}, {ends[1], "socketpair"}};
}

// A pipe, since a program may open /dev/stderr, which a socket does not allow.
Ends make_log_pipe() {
    std::array ends{-1, -1};
    if (pipe2(ends.data(), O_CLOEXEC) == 0) {
        fcntl(ends[0], F_SETFL, O_NONBLOCK);
    }
    return {{ends[0], "pipe"}, {ends[1], "pipe"}};
}

// Appends what is there, and closes the descriptor at its end. Returns whether there was anything.
bool read_into(Descriptor& source, std::string& text) {
    std::array<char, kReadBytes> bytes;
    const ssize_t count = read(source.number(), bytes.data(), bytes.size());
    if (count > 0) {
        text.append(bytes.data(), count);
    } else if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
        source = {};
    }
    return count > 0;
}

}  // namespace

Process::Process(Launch launch, Guardian guardian) {
    Ends channel = make_socket_pair();
    Ends log = make_log_pipe();
    fcntl(channel.ours.number(), F_SETFL, O_NONBLOCK);
    if (guardian == Guardian::kShell) {
        Ends lifeline = make_socket_pair();
        guardian_ = spawn({.program = "/bin/sh",
                           .arguments = {"-c", "trap '' HUP INT TERM; read -r _; kill -9 0"},
                           .descriptors = {lifeline.theirs.number(), -1, -1}});
        lifeline_ = std::move(lifeline.ours);
    }
    launch.group = guardian_;
    launch.descriptors.insert(launch.descriptors.begin(),
                              {-1, log.theirs.number(), log.theirs.number(), channel.theirs.number()});
    try {
        process_ = spawn(launch);
    } catch (const std::system_error&) {
        end();
        throw;
    }
    channel_ = std::move(channel.ours);
    log_pipe_ = std::move(log.ours);
}

Process::~Process() {
    end();
}

void Process::send(std::string_view bytes) {
    outbox_ += bytes;
    flush();
}

void Process::flush() {
    const ssize_t count = ::send(channel_.number(), outbox_.data(), outbox_.size(), MSG_NOSIGNAL);
    if (count >= 0) {
        outbox_.erase(0, count);
    } else if (errno != EAGAIN && errno != EINTR) {
        outbox_.clear();  // The process has gone, which the next wait reports.
    }
}

void Process::read_log() {
    // Bounded, since a process may print without end.
    for (int reads = 0; reads < 4 && read_into(log_pipe_, log_); ++reads) {
        if (log_.size() > 2 * kKeptLogBytes) {
            log_.erase(0, log_.size() - kKeptLogBytes);
        }
    }
}

bool Process::exchange(Clock::time_point deadline, int stop) {
    // A closed channel is the usual sign of an end, but a child of the process may hold it open.
    const std::int64_t longest_ms = channel_.number() < 0 ? 1 : 50;
    const std::int64_t left_ms = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    const auto channel_events = static_cast<short>(outbox_.empty() ? POLLIN : POLLIN | POLLOUT);
    std::array<pollfd, 3> watched{
        {{channel_.number(), channel_events, 0}, {log_pipe_.number(), POLLIN, 0}, {stop, POLLIN, 0}}};
    poll(watched.data(), watched.size(), static_cast<int>(std::clamp<std::int64_t>(left_ms, 0, longest_ms)));
    if (watched[1].revents != 0) {
        read_log();
    }
    if ((watched[0].revents & POLLOUT) != 0) {
        flush();
    }
    return (watched[0].revents & ~POLLOUT) != 0 && read_into(channel_, inbox_);
}

bool Process::has_ended() const {
    siginfo_t info{};
    return waitid(P_PID, process_, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

Process::Event Process::wait(Clock::time_point deadline) {
    const auto has_data = [&](Clock::time_point until) {
        const bool arrived = exchange(until, stop_descriptor());
        if (stop_requested()) {
            throw Interrupted();
        }
        return arrived;
    };
    while (!has_data(deadline)) {
        if (has_ended()) {
            return has_data(Clock::now()) ? Event::kData : Event::kEnded;
        }
        if (Clock::now() >= deadline) {
            return has_data(deadline) ? Event::kData : Event::kDeadline;
        }
    }
    return Event::kData;
}

std::string Process::log_tail() const {
    const std::size_t end = log_.find_last_not_of(" \r\n") + 1;
    std::size_t start = end;
    for (int lines = 0; start > 0 && end - start < kLogBytes && (log_[start - 1] != '\n' || ++lines < kLogLines);) {
        --start;
    }
    std::string tail = log_.substr(start, end - start);
    // Results are text in UTF-8, and a log may hold any bytes.
    std::ranges::replace_if(
        tail, [](unsigned char byte) { return byte > '~' || (byte < ' ' && byte != '\n' && byte != '\t'); }, '?');
    return tail;
}

void Process::hang_up(double seconds) {
    shutdown(channel_.number(), SHUT_WR);
    for (const auto deadline = in_seconds(seconds); !has_ended() && Clock::now() < deadline;) {
        exchange(deadline, -1);
        inbox_.clear();
    }
}

int Process::end() {
    if (process_ != 0) {
        kill_descendants(process_);
        kill(-process_, SIGKILL);
        kill(process_, SIGKILL);
        wait_status_ = reap(std::exchange(process_, 0));
        read_log();
    }
    if (guardian_ != 0) {
        kill(-guardian_, SIGKILL);
        reap(std::exchange(guardian_, 0));
    }
    return wait_status_;
}

}  // namespace sweep
