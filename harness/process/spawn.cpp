#include "harness/process/spawn.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "harness/process/descriptor.h"

namespace sweep {
namespace {

void append_words(const std::vector<std::string>& texts, std::vector<char*>& words) {
    for (const std::string& text : texts) {
        words.push_back(const_cast<char*>(text.c_str()));
    }
}

std::vector<char*> environment_of(const Launch& launch) {
    std::vector<char*> words;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view name(*entry, std::strcspn(*entry, "=") + 1);
        if (std::ranges::none_of(launch.environment, [&](const std::string& own) { return own.starts_with(name); })) {
            words.push_back(*entry);
        }
    }
    append_words(launch.environment, words);
    words.push_back(nullptr);
    return words;
}

}  // namespace

pid_t spawn(const Launch& launch) {
    const int count = static_cast<int>(launch.descriptors.size());
    // Copies above the child's numbers, so that placing one cannot overwrite another.
    std::vector<Descriptor> copies;
    copies.reserve(launch.descriptors.size());
    for (const int descriptor : launch.descriptors) {
        copies.push_back(descriptor < 0 ? Descriptor() : Descriptor(fcntl(descriptor, F_DUPFD_CLOEXEC, count), "dup"));
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int target = 0; target < count; ++target) {
        if (const int source = copies[target].number(); source < 0) {
            posix_spawn_file_actions_addopen(&actions, target, "/dev/null", O_RDWR, 0);
        } else {
            posix_spawn_file_actions_adddup2(&actions, source, target);
        }
    }
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t every_signal;
    sigfillset(&every_signal);
    posix_spawnattr_setsigdefault(&attributes, &every_signal);
    posix_spawnattr_setpgroup(&attributes, launch.group);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

    std::vector<char*> arguments{const_cast<char*>(launch.program.c_str())};
    append_words(launch.arguments, arguments);
    arguments.push_back(nullptr);
    pid_t process = 0;
    const int error =
        posix_spawnp(&process, arguments[0], &actions, &attributes, arguments.data(), environment_of(launch).data());
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if (error != 0) {
        throw std::system_error(error, std::generic_category(), "cannot run " + launch.program);
    }
    return process;
}

void kill_descendants(pid_t process) {
    // A stopped process neither starts nor reaps children, so the ids that are read here stay theirs.
    kill(process, SIGSTOP);
    std::error_code gone;
    std::filesystem::directory_iterator thread(fmt::format("/proc/{}/task", process), gone);
    for (; !gone && thread != std::filesystem::directory_iterator(); thread.increment(gone)) {
        std::ifstream children(thread->path() / "children");
        for (pid_t child = 0; children >> child;) {
            kill_descendants(child);
            kill(child, SIGKILL);
        }
    }
}

int reap(pid_t process) {
    int status = 0;
    while (waitpid(process, &status, 0) < 0 && errno == EINTR) {
    }
    return status;
}

std::string describe_ending(int wait_status) {
    if (!WIFSIGNALED(wait_status)) {
        return fmt::format("exited with status {}", WEXITSTATUS(wait_status));
    }
    const char* name = sigabbrev_np(WTERMSIG(wait_status));
    return fmt::format("was killed by signal {} (SIG{})", WTERMSIG(wait_status), name == nullptr ? "RT" : name);
}

}  // namespace sweep
