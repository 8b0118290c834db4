#include "harness/devices/ttnn/program_costs.h"

#include <fstream>
#include <sstream>

#include "kernels/cost/math_thread.h"

namespace sweep {

std::optional<std::int64_t> ProgramCosts::of(const std::vector<std::string>& paths) {
    std::optional<std::int64_t> sum;
    for (const std::string& path : paths) {
        const auto [entry, is_new] = by_path_.try_emplace(path);
        if (is_new) {
            std::ostringstream bytes;
            bytes << std::ifstream(path, std::ios::binary).rdbuf();
            entry->second = instructions_per_tile(bytes.view());
        }
        const std::optional<std::int64_t> cost = entry->second;
        if (!cost) {
            return std::nullopt;
        }
        sum = sum.value_or(0) + *cost;
    }
    return sum;
}

}  // namespace sweep
