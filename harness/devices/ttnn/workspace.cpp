#include "harness/devices/ttnn/workspace.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <xxhash.h>

#include <fstream>
#include <map>

#include "harness/devices/ttnn/kernel_cache.h"
#include "harness/process/host.h"
#include "shard_spec/error.h"

namespace sweep {

Workspace::Workspace(const std::string& interpreter) : cache_use_(use_cache(cache_folder())) {
    // Hosts that share a home folder may not share its locks.
    const std::string owner = fmt::format("{} {}", host_name(), interpreter);
    for (int slot = 0; lock_.number() < 0; ++slot) {
        folder_ = cache_folder() / fmt::format("{:016x}-{}", XXH3_64bits(owner.data(), owner.size()), slot);
        std::filesystem::create_directories(folder_ / "script");
        Descriptor file(open((folder_ / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600), folder_.c_str());
        if (flock(file.number(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) {
            lock_ = std::move(file);
        }
    }
    for (const auto& [name, text] : worker_files()) {
        if (!(std::ofstream(folder_ / "script" / name) << text << std::flush)) {
            throw MachineError(fmt::format("cannot write the worker's script in {}", folder_.string()));
        }
    }
}

Workspace::~Workspace() {
    std::error_code left_for_the_next;
    std::filesystem::remove_all(folder_ / "scratch", left_for_the_next);
}

}  // namespace sweep
