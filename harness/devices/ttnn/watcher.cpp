#include "harness/devices/ttnn/watcher.h"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <sstream>

#include "harness/devices/ttnn/kernel_cache.h"

namespace sweep {

std::string watcher_findings(std::string_view log) {
    constexpr int kMostLines = 4;
    std::string findings;
    std::istringstream lines{std::string(log)};
    int count = 0;
    // "Device 0 worker core(x= 0,y= 0) virtual(x=18,y=18): BRISC tripped an assert on line 57. ..."
    for (std::string line; count < kMostLines && std::getline(lines, line);) {
        const std::size_t start = line.rfind("Device ", line.find(" core(x="));
        if (line.find(" core(x=") != std::string::npos && start != std::string::npos &&
            findings.find(line.substr(start)) == std::string::npos) {
            findings += (count++ == 0 ? "" : "\n") + line.substr(start);
        }
    }
    return findings;
}

std::string keep_watcher_log(const std::filesystem::path& folder, std::filesystem::file_time_type start) {
    static std::atomic<int> kept{0};
    // The worker runs in its folder, so a relative path starts there.
    const char* chosen = std::getenv("TT_METAL_LOGS_PATH");
    const std::filesystem::path log = folder / (chosen == nullptr ? "" : chosen) / "generated/watcher/watcher.log";
    std::error_code error;
    if (std::filesystem::last_write_time(log, error) < start || error) {
        return {};
    }
    const std::filesystem::path copy =
        cache_folder() / "watcher-logs" /
        fmt::format("{:%Y-%m-%d_%H%M%S}_{}_{}.log", fmt::gmtime(std::time(nullptr)), getpid(), ++kept);
    std::filesystem::create_directories(copy.parent_path(), error);
    return std::filesystem::copy_file(log, copy, error)
               ? "the watcher's log is kept as " + copy.string()
               : fmt::format("the watcher's log could not be kept as {}: {}", copy.string(), error.message());
}

}  // namespace sweep
