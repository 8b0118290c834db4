#include "harness/record/program.h"

#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <system_error>

namespace sweep {

UserProgram::UserProgram(std::vector<std::string> words, const std::filesystem::path& python_folder) {
    const char* inherited = std::getenv("PYTHONPATH");
    const std::string rest = inherited != nullptr && *inherited != '\0' ? std::string(":") + inherited : "";
    setenv("PYTHONPATH", (python_folder.string() + rest).c_str(), 1);

    sigemptyset(&awaited_);
    for (const int signal : {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2}) {
        sigaddset(&awaited_, signal);
    }
    std::signal(SIGCHLD, SIG_DFL);
    sigset_t mask_before;
    sigprocmask(SIG_BLOCK, &awaited_, &mask_before);
    // `main` ignores this one for its own sake.
    sigset_t restored;
    sigemptyset(&restored);
    sigaddset(&restored, SIGXFSZ);

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &mask_before);
    posix_spawnattr_setsigdefault(&attributes, &restored);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    std::vector<char*> arguments;
    arguments.reserve(words.size() + 1);
    for (std::string& word : words) {
        arguments.push_back(word.data());
    }
    arguments.push_back(nullptr);
    const int error = posix_spawnp(&process_, arguments[0], nullptr, &attributes, arguments.data(), environ);
    posix_spawnattr_destroy(&attributes);
    if (error != 0) {
        throw std::system_error(error, std::generic_category(), "cannot run " + words.front());
    }
    // A reader of our messages that has gone must not cost the recording.
    std::signal(SIGPIPE, SIG_IGN);
}

std::optional<int> UserProgram::wait_for(std::chrono::seconds time) {
    const timespec limit{.tv_sec = time.count(), .tv_nsec = 0};
    for (;;) {
        if (int status = 0; waitpid(process_, &status, WNOHANG) == process_) {
            return status;
        }
        siginfo_t info{};
        const int signal = sigtimedwait(&awaited_, &info, &limit);
        if (signal < 0 && errno == EAGAIN) {
            return std::nullopt;
        }
        // The terminal's Ctrl-C has reached the program already, as has what the program sent to its own group.
        const bool from_keyboard = info.si_code == SI_KERNEL && signal != SIGHUP;
        if (signal > 0 && signal != SIGCHLD && !from_keyboard && info.si_pid != process_) {
            kill(process_, signal);
        }
    }
}

int end_like(int wait_status) {
    if (!WIFSIGNALED(wait_status)) {
        return WEXITSTATUS(wait_status);
    }
    const int signal = WTERMSIG(wait_status);
    std::fflush(nullptr);
    // Our core would take the place of the program's.
    const rlimit no_core{};
    setrlimit(RLIMIT_CORE, &no_core);
    std::signal(signal, SIG_DFL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal);
    sigprocmask(SIG_UNBLOCK, &only, nullptr);
    std::raise(signal);
    // The first process of a container outlives its own signals, and says it as a shell does.
    constexpr int kShellSignalBase = 128;
    return kShellSignalBase + signal;
}

}  // namespace sweep
