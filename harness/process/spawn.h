// Starting a process, and ending it with everything that it started.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace sweep {

struct Launch {
    // Looked up in PATH.
    std::string program;
    std::vector<std::string> arguments{};
    // "NAME=value", in place of ours.
    std::vector<std::string> environment{};
    // What the child gets as its descriptors 0, 1, 2, ...; a negative one is /dev/null.
    std::vector<int> descriptors{};
    // The process group to join; by default a new one, which the terminal's Ctrl-C does not reach.
    pid_t group = 0;
};

// Throws std::system_error.
pid_t spawn(const Launch& launch);

// Kills the process's descendants, also those that have left its group. It must not have been reaped.
void kill_descendants(pid_t process);

// Waits for it, and returns its wait status.
int reap(pid_t process);

// "was killed by signal 11 (SIGSEGV)", or "exited with status 1".
std::string describe_ending(int wait_status);

}  // namespace sweep
