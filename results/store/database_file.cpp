#include "results/store/database_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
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

bool needs_new_log_files(const fs::path& path) {
    // The header's "read version" is 2 for a write-ahead log: https://sqlite.org/fileformat2.html
    constexpr int kReadVersionOffset = 19;
    std::ifstream file(path, std::ios::binary);
    const std::string real = fs::weakly_canonical(path).string();
    return file.seekg(kReadVersionOffset).get() == 2 && !(fs::exists(real + "-wal") && fs::exists(real + "-shm"));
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
        throw MachineError(fmt::format("cannot copy the read-only database {} to {}: {}", original.string(),
                                       fs::temp_directory_path().string(), failure));
    }
}

PrivateCopy::~PrivateCopy() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
}

}  // namespace sweep
