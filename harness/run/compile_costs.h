// What vectors will cost to compile, given the kernels that are in the cache and those of the vectors before them.
#pragma once

#include <cstdint>
#include <filesystem>
#include <unordered_set>
#include <vector>

#include "sweeps/vector/vector.h"

namespace sweep {

class CompileCosts {
public:
    // The folder has a file for each kernel key that is compiled. It need not exist.
    explicit CompileCosts(const std::filesystem::path& compiled_keys);

    // `order` has the most telling first. In the answer a vector's place is that rank times its cost, and its kernels
    // count as compiled from then on.
    std::vector<std::size_t> weigh(const std::vector<Vector>& vectors, const std::vector<std::size_t>& order);

private:
    std::unordered_set<std::uint64_t> compiled_;
};

}  // namespace sweep
