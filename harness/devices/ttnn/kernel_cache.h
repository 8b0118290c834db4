// The folder under which workers keep their compiled kernels from run to run, and the limit on its size.
#pragma once

#include <cstdint>
#include <filesystem>

#include <chrono>
#include "harness/process/descriptor.h"

namespace sweep {

// Throws InputError if the environment names none.
std::filesystem::path cache_folder();

// Nothing is pruned while the descriptor is open. Waits for a pruning that is under way.
Descriptor use_cache(const std::filesystem::path& folder);

struct PrunedCache {
    std::int64_t bytes = 0;
    // The latest use of anything that was removed.
    std::chrono::system_clock::time_point newest_use{};
};

// Removes the least recently used kernels until the rest fit, and no file that the user put there.
// Does nothing while a worker uses the cache.
PrunedCache prune_cache(const std::filesystem::path& folder, std::int64_t limit_bytes);

}  // namespace sweep
