// Comparing an output with its reference.
#pragma once

#include <optional>
#include <vector>

#include "kernels/judge/expected.h"

namespace sweep {

struct Judgement {
    std::int64_t judged = 0;
    std::int64_t wrong = 0;
    // Wrong elements with a NaN or an infinity on either side.
    std::int64_t wrong_non_finite = 0;
    // The index of the wrong element with the largest error.
    std::optional<std::int64_t> worst{};
    // As MarkedOutput::marks (damage.h). Empty if nothing is wrong.
    std::vector<std::uint8_t> marks{};

    // These two are over the judged elements that are finite on both sides.
    std::optional<double> pcc{};
    std::optional<double> max_abs_error{};
    // These two are as Expected::Measure says.
    std::optional<double> max_ulp_error{};
    std::int64_t lost = 0;
    // tt-metal's PCC, with its conventions for NaN, zeros and constants.
    double tt_metal_pcc = 0;

    // bfloat16 elements that got the farther of the reference's two neighbours.
    std::int64_t rounded_toward_zero = 0;
    std::int64_t rounded_away_from_zero = 0;

    bool rounds_to_one_side() const;
};

// What tt-metal's sweeps of these ops ask for.
constexpr double kTtMetalLeastPcc = 0.999;

// `got` has the input's size.
Judgement judge(const Expected& expected, const HostTensor& got, const Tolerance& tolerance);

enum class Zeros : std::uint8_t { kSigned, kAlike };

// Against a twin, which has the same dtype: any element with other bits is wrong, and NaN equals NaN. Only the counts,
// the marks and the worst are set.
Judgement compare_bits(const HostTensor& got, const HostTensor& twin, Zeros zeros = Zeros::kSigned);

}  // namespace sweep
