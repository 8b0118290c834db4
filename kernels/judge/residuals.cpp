#include "kernels/judge/residuals.h"

#include <xxhash.h>

#include <cmath>
#include <cstring>

#include "kernels/formats/formats.h"

namespace sweep {
namespace {

// After a hash of the input and the reference, each element is one number in groups of seven bits: the distance in
// steps of the output's dtype, its sign, and two bits for one of these.
enum ResidualMark : std::uint8_t { kWithin, kOutside, kLeftOpen };
constexpr std::size_t kHashBytes = sizeof(XXH64_hash_t);

std::int64_t steps_between(double got, double want, DType dtype) {
    if (is_integer(dtype)) {
        return static_cast<std::int64_t>(got - want);
    }
    if (std::isnan(got) || std::isnan(want)) {
        // Further than any two numbers.
        return std::isnan(got) && std::isnan(want) ? 0 : std::int64_t{1} << 33;
    }
    const auto place = [&](double value) { return place_among_floats(static_cast<float>(round_to(dtype, value))); };
    return (place(got) - place(want)) / (element_bytes(dtype) == 2 ? 0x10000 : 1);
}

std::uint64_t take_number(std::string_view& bytes) {
    std::uint64_t number = 0;
    for (unsigned shift = 0; !bytes.empty() && shift < 64; shift += 7) {
        const auto byte = static_cast<std::uint8_t>(bytes.front());
        bytes.remove_prefix(1);
        number |= std::uint64_t{byte & 0x7FU} << shift;
        if (byte < 0x80) {
            break;
        }
    }
    return number;
}

}  // namespace

std::string encode_residuals(const Expected& reference, const Expected& judged, const HostTensor& got,
                             const Tolerance& tolerance) {
    const XXH64_hash_t hash = XXH3_64bits_withSeed(reference.want.data, reference.want.bytes(),
                                                   XXH3_64bits(reference.input.data, reference.input.bytes()));
    std::string bytes(kHashBytes, '\0');
    std::memcpy(bytes.data(), &hash, kHashBytes);
    for (std::int64_t index = 0; index < got.elements; ++index) {
        const std::int64_t steps = steps_between(got[index], judged.want[index], got.dtype);
        const ResidualMark mark = !judged.is_judged(index)                        ? kLeftOpen
                                  : judged.is_right(index, got[index], tolerance) ? kWithin
                                                                                  : kOutside;
        std::uint64_t number = static_cast<std::uint64_t>(std::abs(steps)) << 3U | (steps < 0 ? 4U : 0U) | mark;
        for (; number >= 0x80; number >>= 7U) {
            bytes += static_cast<char>(number | 0x80U);
        }
        bytes += static_cast<char>(number);
    }
    return bytes;
}

std::optional<ResidualChanges> compare_residuals(std::string_view before, std::string_view after) {
    if (before.size() < kHashBytes || before.substr(0, kHashBytes) != after.substr(0, kHashBytes)) {
        return std::nullopt;
    }
    before.remove_prefix(kHashBytes);
    after.remove_prefix(kHashBytes);
    ResidualChanges changes;
    for (std::int64_t index = 0; !before.empty() && !after.empty(); ++index) {
        const std::uint64_t then = take_number(before);
        const std::uint64_t now = take_number(after);
        const auto badness = [](std::uint64_t number) { return std::pair(number % 4 == kOutside, number >> 3U); };
        if (now % 4 == kLeftOpen || then % 4 == kLeftOpen || badness(now) == badness(then)) {
            continue;
        }
        const bool is_worse = badness(now) > badness(then);
        (is_worse ? changes.worse : changes.better).push_back(index);
        if (is_worse && now % 4 == kOutside) {
            changes.outside.push_back(index);
        }
    }
    return changes;
}

}  // namespace sweep
