#include "results/store/database_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <map>
#include <mutex>
#include <tuple>
#include <vector>

#include "shard_spec/error.h"

namespace sweep {
namespace {

namespace fs = std::filesystem;

constexpr std::array kSuffixes{"", "-wal", "-journal"};

std::vector<fs::file_time_type> write_times(const std::string& path) {
    std::vector<fs::file_time_type> times;
    for (const char* suffix : kSuffixes) {
        std::error_code missing;
        times.push_back(fs::last_write_time(path + suffix, missing));
    }
    return times;
}

// Returns why it failed, or nothing.
std::string copy_files(const std::string& from, const std::string& to) {
    const std::vector<fs::file_time_type> before = write_times(from);
    for (const char* suffix : kSuffixes) {
        std::error_code error;
        fs::remove(to + suffix, error);
        if (fs::copy_file(from + suffix, to + suffix, error)) {
            fs::permissions(to + suffix, fs::perms::owner_read | fs::perms::owner_write, error);
        }
        if (error && error != std::errc::no_such_file_or_directory) {
            return error.message();
        }
    }
    return write_times(from) == before ? "" : "another process keeps changing it";
}

}  // namespace

bool can_write(const fs::path& path) {
    const auto is_writable = [](const fs::path& place) {
        return faccessat(AT_FDCWD, place.c_str(), W_OK, AT_EACCESS) == 0;
    };
    return is_writable(path) && is_writable(fs::weakly_canonical(path).parent_path());
}

bool is_on_local_disk(const fs::path& path) {
    constexpr std::uint32_t kZfsMagic = 0x2fc12fc1;
    constexpr auto kLocal =
        std::to_array<std::uint32_t>({EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC, TMPFS_MAGIC,
                                      F2FS_SUPER_MAGIC, OVERLAYFS_SUPER_MAGIC, kZfsMagic});
    struct statfs system {};
    return statfs(path.c_str(), &system) == 0 &&
           std::ranges::find(kLocal, static_cast<std::uint32_t>(system.f_type)) != kLocal.end();
}

Log log_of(const fs::path& path) {
    if (fs::exists(fs::weakly_canonical(path).string() + "-wal")) {
        // Each connection to a log holds a lock in these bytes: https://sqlite.org/walformat.html
        struct flock range {};
        range.l_type = F_WRLCK;
        range.l_whence = SEEK_SET;
        range.l_start = off_t{1} << 30U;
        range.l_len = 512;
        const bool asked = fcntl(lasting_descriptor(path, O_RDONLY), F_OFD_GETLK, &range) == 0;
        return asked && range.l_type != F_UNLCK ? Log::kOpen : Log::kAbandoned;
    }
    // The header's "read version" is 2 for a write-ahead log: https://sqlite.org/fileformat2.html
    constexpr int kReadVersionOffset = 19;
    return std::ifstream(path, std::ios::binary).seekg(kReadVersionOffset).get() == 2 ? Log::kClosed : Log::kNone;
}

int lasting_descriptor(const fs::path& path, int flags) {
    static std::mutex mutex;
    static std::map<std::tuple<dev_t, ino_t, int>, int> descriptors;
    struct stat file {};
    if (stat(path.c_str(), &file) != 0) {
        return -1;
    }
    const std::scoped_lock lock(mutex);
    const auto [entry, is_new] = descriptors.try_emplace({file.st_dev, file.st_ino, flags});
    if (is_new) {
        entry->second = open(path.c_str(), flags | O_CLOEXEC);
    }
    return entry->second;
}

PrivateCopy::PrivateCopy(const fs::path& original) {
    constexpr int kAttempts = 10;
    std::string folder = (fs::temp_directory_path() / "sweep-copy-XXXXXX").string();
    std::string failure = "no temporary folder can be made";
    if (mkdtemp(folder.data()) != nullptr) {
        folder_ = folder;
        for (int attempt = 0; attempt < kAttempts && !failure.empty(); ++attempt) {
            failure = copy_files(fs::weakly_canonical(original).string(), path().string());
        }
    }
    if (!failure.empty()) {
        std::error_code ignored;
        fs::remove_all(folder_, ignored);
        throw MachineError(fmt::format("cannot copy the database {} to {}: {}", original.string(),
                                       fs::temp_directory_path().string(), failure));
    }
}

PrivateCopy::~PrivateCopy() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
}

}  // namespace sweep
