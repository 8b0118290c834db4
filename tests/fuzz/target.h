// The frame of a libFuzzer target. Any input may be refused with InputError; every other way out is a bug.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <string_view>

namespace sweep {

// Each target defines this.
void fuzz(std::string_view text);

// A regular file in memory that holds the text, until the next call.
std::filesystem::path as_file(std::string_view text);

inline void require(bool holds) {
    if (!holds) {
        std::abort();
    }
}

}  // namespace sweep
