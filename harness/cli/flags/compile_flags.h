// The flags about compiling kernels: the number of precompilers, and the size of the cache.
#pragma once

#include <chrono>

#include "harness/cli/command.h"

namespace sweep {

class CompileFlags {
public:
    void declare(Flags& flags);
    // Before anything is compiled. Throws InputError.
    void check();

    // By default one for each core that the workers leave.
    std::size_t precompilers(std::size_t workers) const;
    // Once the workers and precompilers are gone. Warns if the limit is too small for what they used.
    void prune() const;

private:
    std::optional<std::int64_t> precompilers_;
    std::string limit_;
    std::int64_t limit_bytes_ = 0;
    std::chrono::system_clock::time_point start_ = std::chrono::system_clock::now();
};

}  // namespace sweep
