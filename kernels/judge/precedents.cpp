#include "kernels/judge/precedents.h"

#include <cstring>

namespace sweep {

std::optional<Screened> Precedents::screen(const Expected& expected, const HostTensor& got, const Tolerance& tolerance,
                                           Origins origins, std::int64_t first, std::int64_t count) {
    constexpr std::int64_t kMostElements = 1 << 23;
    if (count != kStretch || first >= kMostElements) {
        return sweep::screen(expected, got, tolerance, origins, first, count);
    }
    const std::array terms{tolerance.ulp, tolerance.absolute, tolerance.relative, origins.got, origins.want};
    if (terms != terms_) {
        forget();
        terms_ = terms;
    }
    const std::size_t index = first / kStretch;
    cleared_.resize(std::max(cleared_.size(), index + 1));
    const std::int64_t size = element_bytes(got.dtype);
    const std::byte* output = got.data + first * size;
    std::byte* kept = outputs_.reserve((first + count) * size) + first * size;
    if (cleared_[index] && std::memcmp(kept, output, count * size) == 0) {
        return cleared_[index];
    }
    const std::optional<Screened> screened = sweep::screen(expected, got, tolerance, origins, first, count);
    if (screened) {
        std::memcpy(kept, output, count * size);
        cleared_[index] = screened;
    }
    return screened;
}

}  // namespace sweep
