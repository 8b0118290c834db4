// TT-NN's watcher: a thread that checks the running kernels, and names the core and the line where one goes wrong.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace sweep {

// The lines of a worker's log in which the watcher says what a core did. Empty if there are none.
std::string watcher_findings(std::string_view log);

// The runtime writes its watcher's log anew in each process. If the worker in `folder` has written one since `start`,
// this copies it into the cache, and returns a line that says where.
std::string keep_watcher_log(const std::filesystem::path& folder, std::filesystem::file_time_type start);

}  // namespace sweep
