#include "harness/cli/flags/compile_flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "harness/devices/ttnn/kernel_cache.h"
#include "harness/process/host.h"
#include "harness/process/stop.h"
#include "shard_spec/error.h"
#include "shard_spec/names.h"

namespace sweep {
namespace {

constexpr const char* kDefaultCacheLimit = "10G";
// Each holds torch and TT-NN in memory, and starts up to five compilers at once.
constexpr std::size_t kMostPrecompilersByDefault = 16;

// "500M", "1.5 GB" or "10GiB", all in powers of 1024. Only 0 needs no unit.
std::int64_t parse_size(std::string_view text, std::string_view source) {
    constexpr double kMostBytes = 1e18;
    double count = -1;
    std::string_view unit(std::from_chars(text.begin(), text.end(), count).ptr, text.end());
    unit.remove_prefix(unit.starts_with(' ') ? 1 : 0);
    for (int power = 1; const char letter : std::string_view("KMGT")) {
        const double bytes = std::ldexp(count, 10 * power++);
        for (const char* ending : {"", "B", "iB"}) {
            if (count >= 0 && bytes <= kMostBytes &&
                (text == "0" || equal_ignoring_case(unit, letter + std::string(ending)))) {
                return static_cast<std::int64_t>(bytes);
            }
        }
    }
    throw InputError(fmt::format("{} must be a size like 500M or 10G, not {}", source, quote(text)));
}

}  // namespace

void CompileFlags::declare(Flags& flags) {
    flags.about(Purpose::kCompiling)
        .add("--compile-jobs", precompilers_,
             "Precompilers that compile kernels ahead; by default one for each spare core", 0, 256);
    flags.about(Purpose::kCompiling)
        .add("--cache-limit", limit_,
             "The size that the kernel cache is pruned to; by default $SWEEP_CACHE_LIMIT or 10G");
}

void CompileFlags::check() {
    const char* source = limit_.empty() ? "SWEEP_CACHE_LIMIT" : "--cache-limit";
    if (limit_.empty()) {
        const char* usual = std::getenv(source);
        limit_ = usual != nullptr && *usual != '\0' ? usual : kDefaultCacheLimit;
    }
    limit_bytes_ = parse_size(limit_, source);
}

std::size_t CompileFlags::precompilers(std::size_t workers) const {
    const std::size_t cores = usable_cores();
    return precompilers_.value_or(std::min(cores - std::min(cores, workers), kMostPrecompilersByDefault));
}

void CompileFlags::prune() const {
    if (!stop_requested() && prune_cache(cache_folder(), limit_bytes_).newest_use >= start_) {
        fmt::print(stderr,
                   "note: these vectors' kernels do not all fit in the cache's {}; raise --cache-limit to keep them\n",
                   limit_);
    }
}

}  // namespace sweep
