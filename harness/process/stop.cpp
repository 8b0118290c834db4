#include "harness/process/stop.h"

#include <sys/eventfd.h>

#include <atomic>
#include <csignal>

namespace sweep {
namespace {

std::atomic<bool> requested{false};
thread_local std::stop_token thread_token;

}  // namespace

int stop_descriptor() {
    static const int descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return descriptor;
}

void request_stop() {
    requested = true;
    eventfd_write(stop_descriptor(), 1);
}

bool stop_requested() {
    return requested || thread_token.stop_requested();
}

void stop_thread_with(std::stop_token token) {
    thread_token = std::move(token);
}

void stop_on_signals() {
    stop_descriptor();  // A handler must not be the first to ask for it.
    struct sigaction action {};
    action.sa_handler = [](int /*signal*/) { request_stop(); };
    // `timeout` and Slurm signal a process and then its group, so only a second Ctrl-C means impatience.
    action.sa_flags = SA_RESTART;
    sigaction(SIGTERM, &action, nullptr);
    action.sa_flags |= SA_RESETHAND;
    sigaction(SIGINT, &action, nullptr);
}

}  // namespace sweep
