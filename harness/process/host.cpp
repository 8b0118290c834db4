#include "harness/process/host.h"

#include <sched.h>

#include <array>
#include <climits>

#include "harness/process/process.h"

namespace sweep {

std::size_t usable_cores() {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

std::string host_name() {
    std::array<char, HOST_NAME_MAX + 1> name{};
    gethostname(name.data(), name.size() - 1);
    return name.data();
}

std::string current_commit() {
    try {
        Process git({.program = "git", .arguments = {"rev-parse", "--verify", "--quiet", "HEAD"}},
                    Process::Guardian::kNone);
        git.wait(in_seconds(5));
        const std::string text = git.end() == 0 ? git.log_tail() : "";
        return text.substr(text.rfind('\n') + 1);
    } catch (const std::system_error&) {
        return {};
    }
}

}  // namespace sweep
