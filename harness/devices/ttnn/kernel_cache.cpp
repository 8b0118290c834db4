#include "harness/devices/ttnn/kernel_cache.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "shard_spec/error.h"

namespace sweep {
namespace {

constexpr const char* kUseLock = "in-use";

// What is removed as a whole: one kernel, one key's file, or all that is left of a folder of ours.
struct CacheEntry {
    std::filesystem::path path;
    std::int64_t bytes = 0;
    std::chrono::nanoseconds used{};
};

// "shared-HASH", or a worker's "HASH-SLOT". The user may keep other things beside them.
bool is_our_folder(std::string_view name) {
    constexpr std::string_view kShared = "shared-";
    const auto is_hash = [](std::string_view text) {
        return text.size() == 16 && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
    };
    const std::size_t dash = name.find('-');
    return name.starts_with(kShared) ? is_hash(name.substr(kShared.size()))
                                     : dash != std::string_view::npos && is_hash(name.substr(0, dash));
}

// The runtime keeps a kernel in .../kernels/NAME/HASH, and the worker a key in keys/TARGET/KEY. A worker's own cache
// is also called "kernels", directly under its folder.
bool is_entry(const std::filesystem::path& path, int depth) {
    const std::filesystem::path above = path.parent_path().parent_path().filename();
    return (above == "keys" && depth == 3) || (above == "kernels" && depth > 3);
}

// Adds the path to `owner`, except for the entries under it, which go to `entries`. A file's use shows in its time of
// access, or where the file system keeps none, in the copy of its binary that the runtime writes as it loads a kernel.
void measure(const std::filesystem::path& path, int depth, CacheEntry& owner, std::vector<CacheEntry>* entries) {
    struct stat status {};
    if (lstat(path.c_str(), &status) != 0) {
        return;
    }
    owner.bytes += status.st_blocks * S_BLKSIZE;
    if (!S_ISDIR(status.st_mode)) {
        for (const timespec& time : {status.st_atim, status.st_mtim}) {
            owner.used =
                std::max(owner.used, std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec));
        }
        return;
    }
    std::error_code gone;
    for (std::filesystem::directory_iterator child(path, gone); !gone && child != end(child); child.increment(gone)) {
        if (entries != nullptr && is_entry(child->path(), depth + 1)) {
            CacheEntry entry{child->path()};
            measure(entry.path, depth + 1, entry, nullptr);
            owner.used = std::max(owner.used, entry.used);
            entries->push_back(std::move(entry));
        } else {
            measure(child->path(), depth + 1, owner, entries);
        }
    }
}

// False only if another process holds it. The lock is kept in `held`.
bool lock_alone(const std::filesystem::path& path, std::vector<Descriptor>& held) {
    const int number = open(path.c_str(), O_RDWR | O_CLOEXEC);
    return number < 0 || flock(held.emplace_back(number, path.c_str()).number(), LOCK_EX | LOCK_NB) == 0;
}

}  // namespace

std::filesystem::path cache_folder() {
    for (const auto& [variable, below] :
         {std::pair{"TT_METAL_CACHE", "sweep"}, {"XDG_CACHE_HOME", "sweep"}, {"HOME", ".cache/sweep"}}) {
        if (const char* value = std::getenv(variable); value != nullptr && *value != '\0') {
            return std::filesystem::absolute(value) / below;
        }
    }
    throw InputError("the worker needs a folder for its kernels: set HOME, XDG_CACHE_HOME or TT_METAL_CACHE");
}

Descriptor use_cache(const std::filesystem::path& folder) {
    std::filesystem::create_directories(folder);
    Descriptor file(open((folder / kUseLock).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666), folder.c_str());
    while (flock(file.number(), LOCK_SH) != 0 && errno == EINTR) {
    }
    return file;
}

Pruned prune_cache(const std::filesystem::path& folder, std::int64_t limit_bytes) {
    std::vector<Descriptor> held;
    if (!lock_alone(folder / kUseLock, held)) {
        return {};
    }
    std::vector<CacheEntry> entries;
    std::error_code error;
    for (const auto& child : std::filesystem::directory_iterator(folder, error)) {
        // The workers of an older sweep hold only their own folder's lock.
        if (std::vector<Descriptor> own;
            is_our_folder(child.path().filename().string()) && lock_alone(child.path() / "lock", own)) {
            CacheEntry rest{child.path()};
            measure(rest.path, 0, rest, &entries);
            entries.push_back(std::move(rest));
        }
    }
    std::int64_t total = 0;
    for (const CacheEntry& entry : entries) {
        total += entry.bytes;
    }
    // A folder is as new as its newest entry, and so goes after all of them.
    std::ranges::stable_sort(entries, {}, &CacheEntry::used);
    Pruned pruned;
    for (const CacheEntry& entry : entries) {
        if (total - pruned.bytes <= limit_bytes) {
            break;
        }
        std::filesystem::remove_all(entry.path, error);
        pruned.bytes += error ? 0 : entry.bytes;
        pruned.newest_use = std::chrono::system_clock::time_point(entry.used);
    }
    return pruned;
}

}  // namespace sweep
