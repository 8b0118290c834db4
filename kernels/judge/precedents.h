// Vectors that differ only in shape and memory share their input, so a sound device gives them the same bytes. This
// keeps each stretch of output that the screen has cleared, with its figures, and clears an equal one by comparing
// bytes.
#pragma once

#include <array>
#include <vector>

#include "kernels/formats/page_buffer.h"
#include "kernels/judge/screen.h"

namespace sweep {

class Precedents {
public:
    static constexpr std::int64_t kStretch = 4 * kTileElements;

    // To be called when the reference changes.
    void forget() { cleared_.clear(); }

    // Gives what `screen` would. `first` is a multiple of kStretch.
    std::optional<Screened> screen(const Expected& expected, const HostTensor& got, const Tolerance& tolerance,
                                   Origins origins, std::int64_t first, std::int64_t count);

private:
    // The tolerance and the origins that the figures hold for.
    std::array<double, 5> terms_{};
    PageBuffer outputs_;
    std::vector<std::optional<Screened>> cleared_;
};

}  // namespace sweep
