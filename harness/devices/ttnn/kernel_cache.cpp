#include "harness/devices/ttnn/kernel_cache.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <map>
#include <string_view>
#include <vector>

#include "harness/devices/ttnn/workspace.h"
#include "shard_spec/error.h"

namespace sweep {

namespace {

constexpr const char* kUseLock = "in-use";

// What is removed as a whole: one kernel, one key's file, or all else that sweep and the runtime made in one folder.
struct CacheEntry {
    std::vector<std::filesystem::path> paths{};
    std::int64_t bytes = 0;
    std::chrono::nanoseconds used{};
};

// Shell patterns for a path under the cache's folder. What meets none may be the user's, and is neither counted nor
// removed. The runtime's cache is the shared folder itself, or `kernels` in a worker's.
constexpr std::array kOwnPatterns{
    "shared-*/@(key-locks|@(opened|shares|method)-+([0-9a-f])|card-*-+([0-9])x+([0-9]).yaml|card-+([0-9a-f]).draft)",
    "+([0-9a-f])-+([0-9])/@(lock|cluster.yaml|scratch)",
    "+([0-9a-f])-+([0-9])/generated/@(inspector|watcher|fabric)",
    "+([0-9a-f])-+([0-9])/script/__pycache__",
};
constexpr const char* kScriptPattern = "+([0-9a-f])-+([0-9])/script/*";
constexpr const char* kKeyPattern = "shared-*/keys/*/+([0-9a-f])";
constexpr std::array kRuntimePatterns{"shared-*/tt-metal-cache*", "+([0-9a-f])-+([0-9])/kernels*"};

enum class CachePart : std::uint8_t { kUnknown, kEntry, kRest };

bool fits_pattern(const std::filesystem::path& path, const char* pattern, int flags = 0) {
    return fnmatch(pattern, path.c_str(), FNM_EXTMATCH | FNM_PATHNAME | flags) == 0;
}

// `path` starts under the cache's folder. The runtime keeps a kernel in .../kernels/NAME/HASH.
CachePart part_of_cache(const std::filesystem::path& path, bool is_folder) {
    const auto holds_it = [&](const char* pattern) { return fits_pattern(path, pattern, FNM_LEADING_DIR); };
    if (is_folder && std::ranges::any_of(kRuntimePatterns, holds_it)) {
        const std::filesystem::path above = path.parent_path().parent_path();
        if (above.filename() == "kernels" && above.parent_path().has_parent_path() &&
            fits_pattern(path.filename(), "+([0-9a-f])")) {
            return CachePart::kEntry;
        }
        return fits_pattern(path.filename(), "@(firmware|?(tt-metal-cache)pch)") ? CachePart::kRest
                                                                                 : CachePart::kUnknown;
    }
    if (!is_folder && fits_pattern(path, kKeyPattern)) {
        return CachePart::kEntry;
    }
    const bool is_script = fits_pattern(path, kScriptPattern) && worker_files().contains(path.filename().native());
    return is_script || std::ranges::any_of(kOwnPatterns, [&](const char* own) { return fits_pattern(path, own); })
               ? CachePart::kRest
               : CachePart::kUnknown;
}

// A file's use shows in its time of access, or where the file system keeps none, in the copy of its binary that the
// runtime writes as it loads a kernel.
void measure(const std::filesystem::path& path, CacheEntry& entry) {
    struct stat status {};
    if (lstat(path.c_str(), &status) != 0) {
        return;
    }
    entry.bytes += status.st_blocks * S_BLKSIZE;
    if (!S_ISDIR(status.st_mode)) {
        for (const timespec& time : {status.st_atim, status.st_mtim}) {
            entry.used =
                std::max(entry.used, std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec));
        }
        return;
    }
    std::error_code gone;
    for (std::filesystem::directory_iterator child(path, gone); !gone && child != end(child); child.increment(gone)) {
        measure(child->path(), entry);
    }
}

// Sorts what lies in root/below into `entries` and `rest`. Links are the user's.
void find_entries(const std::filesystem::path& root, const std::filesystem::path& below, CacheEntry& rest,
                  std::vector<CacheEntry>& entries) {
    std::error_code gone;
    for (std::filesystem::directory_iterator child(root / below, gone); !gone && child != end(child);
         child.increment(gone)) {
        if (child->is_symlink(gone)) {
            continue;
        }
        const std::filesystem::path path = below / child->path().filename();
        const bool is_folder = child->is_directory(gone);
        if (const CachePart part = part_of_cache(path, is_folder); part != CachePart::kUnknown) {
            CacheEntry& entry = part == CachePart::kEntry ? entries.emplace_back() : rest;
            entry.paths.push_back(path);
            measure(child->path(), entry);
            rest.used = std::max(rest.used, entry.used);
        } else if (is_folder) {
            find_entries(root, path, rest, entries);
        }
    }
}

// With the folders that this leaves empty. Returns whether it is gone.
bool remove_entry(const std::filesystem::path& root, const CacheEntry& entry) {
    bool is_gone = true;
    for (const std::filesystem::path& path : entry.paths) {
        std::error_code error;
        std::filesystem::remove_all(root / path, error);
        is_gone = is_gone && !error;
        for (auto above = path.parent_path(); !above.empty() && rmdir((root / above).c_str()) == 0;) {
            above = above.parent_path();
        }
    }
    return is_gone;
}

// "shared-HASH", or a worker's "HASH-SLOT", with the lock that its maker puts there.
bool is_our_folder(const std::filesystem::directory_entry& folder) {
    constexpr std::string_view kShared = "shared-";
    constexpr std::size_t kHashDigits = 16;
    const std::string name = folder.path().filename();
    const bool is_shared = name.starts_with(kShared);
    std::error_code unseen;
    return (is_shared ? name.size() - kShared.size() : name.find('-')) == kHashDigits && !folder.is_symlink(unseen) &&
           std::filesystem::exists(folder.path() / (is_shared ? "key-locks" : "lock"), unseen);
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

PrunedCache prune_cache(const std::filesystem::path& folder, std::int64_t limit_bytes) {
    std::vector<Descriptor> held;
    if (!lock_alone(folder / kUseLock, held)) {
        return {};
    }
    std::vector<CacheEntry> entries;
    std::error_code error;
    for (const auto& child : std::filesystem::directory_iterator(folder, error)) {
        // The workers of an older sweep hold only their own folder's lock.
        if (std::vector<Descriptor> own; is_our_folder(child) && lock_alone(child.path() / "lock", own)) {
            CacheEntry rest;
            find_entries(folder, child.path().filename(), rest, entries);
            entries.push_back(std::move(rest));
        }
    }
    std::int64_t total = 0;
    for (const CacheEntry& entry : entries) {
        total += entry.bytes;
    }
    // A folder is as new as its newest entry, and so goes after all of them.
    std::ranges::stable_sort(entries, {}, &CacheEntry::used);
    PrunedCache pruned;
    for (const CacheEntry& entry : entries) {
        if (total - pruned.bytes <= limit_bytes) {
            break;
        }
        pruned.bytes += remove_entry(folder, entry) ? entry.bytes : 0;
        pruned.newest_use = std::chrono::system_clock::time_point(entry.used);
    }
    return pruned;
}

}  // namespace sweep
