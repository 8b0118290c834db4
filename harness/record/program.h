// The user's program, run as a shell would run it: with our terminal, descriptors and process group.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <csignal>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace sweep {

class UserProgram {
public:
    // `python_folder` goes first in its PYTHONPATH. From here on, a signal that would end this process is the
    // program's to answer. Throws std::system_error.
    UserProgram(std::vector<std::string> words, const std::filesystem::path& python_folder);

    // Its wait status, if it ends in that time.
    std::optional<int> wait_for(std::chrono::seconds time);

private:
    sigset_t awaited_{};
    pid_t process_ = 0;
};

// Returns the exit status; or, if a signal ended the program, ends this process by the same one.
int end_like(int wait_status);

}  // namespace sweep
