// A folder that one worker has to itself, for its script and logs, and for its kernels if the release cannot share
// them.
#pragma once

#include <filesystem>
#include <map>
#include <string_view>

#include "harness/process/descriptor.h"

namespace sweep {

// The Python files of this folder, by name. cmake/embed.cmake builds them in.
const std::map<std::string_view, std::string_view>& worker_files();

class Workspace {
public:
    // Takes the first folder under the user's cache that no other worker holds. Each interpreter has folders of its
    // own.
    explicit Workspace(const std::string& interpreter);
    // Removes `scratch`, the temporary files that a worker leaves if it is killed.
    ~Workspace();
    Workspace(const Workspace&) = delete;
    Workspace& operator=(const Workspace&) = delete;

    const std::filesystem::path& folder() const { return folder_; }

private:
    Descriptor cache_use_;
    std::filesystem::path folder_;
    Descriptor lock_;
};

}  // namespace sweep
