// A folder that one worker has to itself, for its script and its compiled kernels. It is kept for the next run.
#pragma once

#include <filesystem>

#include "harness/process/descriptor.h"

namespace sweep {

class Workspace {
public:
    // Takes the first folder under the user's cache that no other worker holds, since two runtimes that share a kernel
    // cache break each other's builds. Each interpreter has folders of its own.
    explicit Workspace(const std::string& interpreter);

    const std::filesystem::path& folder() const { return folder_; }

private:
    std::filesystem::path folder_;
    Descriptor lock_;
};

}  // namespace sweep
