#include "harness/run/compile_costs.h"

#include <array>
#include <charconv>
#include <set>
#include <unordered_map>
#include <utility>

namespace sweep {

CompileCosts::CompileCosts(const std::filesystem::path& compiled_keys) {
    std::error_code no_folder;
    for (const auto& entry : std::filesystem::directory_iterator(compiled_keys, no_folder)) {
        const std::string name = entry.path().filename();
        std::uint64_t key = 0;
        std::from_chars(name.data(), name.data() + name.size(), key, 16);
        compiled_.insert(key);
    }
}

std::vector<std::size_t> CompileCosts::weigh(const std::vector<Vector>& vectors,
                                             const std::vector<std::size_t>& order) {
    // In warm vectors: a reader and a writer, and a compute kernel (docs/performance.md).
    constexpr std::array<std::size_t, 2> kCosts{14, 28};
    std::vector<std::array<std::uint64_t, 2>> keys;
    std::unordered_map<std::uint64_t, std::vector<std::size_t>> waiting;
    for (const std::size_t index : order) {
        for (const std::uint64_t key :
             keys.emplace_back(std::array{tensor_kernel_key(vectors[index]), compute_kernel_key(vectors[index])})) {
            waiting[key].push_back(keys.size() - 1);
        }
    }
    const auto entry_of = [&](std::size_t rank) {
        const auto cost = [&](std::size_t side) {
            return compiled_.contains(keys[rank].at(side)) ? 0 : kCosts.at(side);
        };
        return std::pair((rank + 1) * (1 + cost(0) + cost(1)), rank);
    };
    std::set<std::pair<std::size_t, std::size_t>> open;
    for (std::size_t rank = 0; rank < order.size(); ++rank) {
        open.insert(entry_of(rank));
    }
    std::vector<std::size_t> weighed;
    while (!open.empty()) {
        const std::size_t next = open.extract(open.begin()).value().second;
        weighed.push_back(order[next]);
        for (const std::uint64_t key : keys[next]) {
            std::vector<std::size_t> sharers = std::exchange(waiting[key], {});
            std::erase_if(sharers, [&](std::size_t rank) { return open.erase(entry_of(rank)) == 0; });
            compiled_.insert(key);
            for (const std::size_t rank : sharers) {
                open.insert(entry_of(rank));
            }
        }
    }
    return weighed;
}

}  // namespace sweep
