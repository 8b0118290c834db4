#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kernels/formats/formats.h"
#include "kernels/judge/damage_clues.h"

namespace sweep {
namespace {

enum InputClass : std::uint8_t { kNan, kPlusInfinity, kMinusInfinity, kMinusZero, kPlusZero, kSubnormal, kNormal };
constexpr auto kClassNames =
    std::to_array<std::string_view>({"nan", "+inf", "-inf", "-0", "+0", "subnormal", "normal"});

InputClass class_of(float value) {
    switch (std::fpclassify(value)) {
        case FP_NAN:
            return kNan;
        case FP_INFINITE:
            return value > 0 ? kPlusInfinity : kMinusInfinity;
        case FP_ZERO:
            return std::signbit(value) ? kMinusZero : kPlusZero;
        case FP_SUBNORMAL:
            return kSubnormal;
        default:
            return kNormal;
    }
}

struct Tally {
    std::int32_t wrong = 0;
    std::int32_t right = 0;
};

// The normal inputs that share their upper 16 bits.
struct Bin : Tally {
    // A float would round a large integer to its neighbour.
    double least_wrong = kInfinity;
    double most_wrong = -kInfinity;
};

struct Histogram {
    std::array<Tally, kClassNames.size()> classes{};
    // In rising order of value.
    std::vector<Bin> bins = std::vector<Bin>(std::size_t{1} << 16U);
};

Histogram tally_inputs(const MarkedOutput& marked) {
    Histogram histogram;
    for (std::int64_t index = 0; index < marked.input.elements; ++index) {
        const std::uint8_t mark = marked.marks[index];
        if (mark == MarkedOutput::kUnjudged) {
            continue;
        }
        const auto value = static_cast<float>(marked.input[index]);
        const InputClass kind = class_of(value);
        Tally* tally = &histogram.classes.at(kind);
        ++(mark == MarkedOutput::kWrong ? tally->wrong : tally->right);
        if (kind != kNormal) {
            continue;
        }
        const std::uint32_t upper = std::bit_cast<std::uint32_t>(value) >> 16U;
        Bin& bin = histogram.bins[upper ^ (value < 0 ? 0xFFFFU : 0x8000U)];
        if (mark == MarkedOutput::kWrong) {
            ++bin.wrong;
            bin.least_wrong = std::min(bin.least_wrong, marked.input[index]);
            bin.most_wrong = std::max(bin.most_wrong, marked.input[index]);
        } else {
            ++bin.right;
        }
    }
    return histogram;
}

struct Stretch {
    Interval interval;
    std::int64_t wrong;
    std::int64_t right;
    // The right answers between the stretch before and this one.
    std::int64_t gap;
};

// Joins neighbours until few are left, across the narrowest gaps first, and across any gap that is small beside them.
std::vector<Stretch> stretches_of(const std::vector<Bin>& bins) {
    constexpr std::size_t kMostStretches = 8;
    std::vector<Stretch> pieces;
    std::vector<std::int64_t> gaps;
    std::int64_t gap = 0;
    for (const Bin& bin : bins) {
        if (bin.wrong == 0) {
            gap += bin.right;
            continue;
        }
        gaps.push_back(pieces.empty() ? 0 : gap);
        pieces.push_back({{bin.least_wrong, bin.most_wrong}, bin.wrong, bin.right, gap});
        gap = 0;
    }
    std::int64_t widest_joined = 0;
    if (gaps.size() >= kMostStretches) {
        std::ranges::nth_element(gaps, gaps.begin() + kMostStretches - 1, std::greater{});
        widest_joined = gaps[kMostStretches - 1];
    }
    const auto join = [](const std::vector<Stretch>& parts, const auto& belong_together) {
        std::vector<Stretch> joined;
        for (const Stretch& part : parts) {
            if (joined.empty() || !belong_together(joined.back(), part)) {
                joined.push_back(part);
                continue;
            }
            joined.back().interval.high = part.interval.high;
            joined.back().wrong += part.wrong;
            joined.back().right += part.right + part.gap;
        }
        return joined;
    };
    return join(join(pieces, [&](const Stretch&, const Stretch& next) { return next.gap <= widest_joined; }),
                [](const Stretch& last, const Stretch& next) { return next.gap * 10 <= last.wrong + next.wrong; });
}

bool is_exhaustive(const HostTensor& input) {
    // Both are powers of two, which start a block and survive any dtype.
    constexpr std::int64_t kBitsOfOne = 0x3F80;
    constexpr std::int64_t kBitsOfMinusTwo = 0xC000;
    return input.elements > kBitsOfMinusTwo && input[kBitsOfOne] == 1 && input[kBitsOfMinusTwo] == -2 &&
           input[kBitsOfOne + 0x1000] == 0x1p32;
}

// The least magnitude of a wrong normal input.
double least_wrong_magnitude(const std::vector<Bin>& bins) {
    double least = kInfinity;
    for (const Bin& bin : bins) {
        if (bin.wrong != 0) {
            least = std::min<double>({least, std::abs(bin.least_wrong), std::abs(bin.most_wrong)});
        }
    }
    return least;
}

}  // namespace

std::string_view input_class_name(float value) {
    return kClassNames.at(class_of(value));
}

InputClues look_at_inputs(const MarkedOutput& marked) {
    const Histogram histogram = tally_inputs(marked);
    InputClues clues;
    clues.exhaustive = is_exhaustive(marked.input);
    // The special classes that are mostly wrong, and how many elements that accounts for.
    std::vector<std::string> parts;
    std::int64_t accounted = 0;
    std::int64_t wrong = 0;
    for (std::size_t kind = 0; kind < kClassNames.size(); ++kind) {
        const Tally& tally = histogram.classes.at(kind);
        if (tally.wrong == 0) {
            continue;
        }
        wrong += tally.wrong;
        clues.classes.emplace_back(kClassNames.at(kind));
        if (kind != kNormal && (clues.exhaustive || tally.wrong * 2 >= tally.right)) {
            parts.emplace_back(kClassNames.at(kind));
            accounted += tally.wrong;
        }
    }
    const Tally& normal = histogram.classes[kNormal];
    if (normal.wrong == 0) {
        if (accounted * 2 > wrong) {
            clues.clue = {"input-class", fmt::format("inputs of class {}", fmt::join(parts, ", "))};
        }
        return clues;
    }

    constexpr double kLarge = 0x1p20;
    const std::vector<Stretch> stretches = stretches_of(histogram.bins);
    const double least = least_wrong_magnitude(histogram.bins);
    std::int64_t right_inside = 0;
    std::vector<std::string> spans;
    for (const Stretch& stretch : stretches) {
        const auto [low, high] = stretch.interval;
        right_inside += stretch.right;
        clues.intervals.push_back(stretch.interval);
        spans.push_back(interval_text(low, high, marked.input.dtype));
    }
    const std::string also = parts.empty() ? "" : fmt::format(", and of class {}", fmt::join(parts, ", "));
    // A few wrong elements anywhere make as many stretches of one, which say nothing.
    const bool dense =
        normal.wrong >= 4 * std::ssize(stretches) &&
        (normal.wrong >= 2 * right_inside || (normal.wrong * 10 >= right_inside && right_inside * 2 < normal.right));
    if (least >= kLarge && normal.wrong >= 4) {
        clues.clue = {"large-magnitudes", fmt::format("inputs of large magnitude, from {} up{}",
                                                      value_text(least, marked.input.dtype), also)};
    } else if ((dense && normal.right > 0) || clues.exhaustive) {
        clues.clue = {"input-interval", fmt::format("inputs in {}{}", fmt::join(spans, ", "), also)};
    } else {
        clues.intervals.clear();
    }
    return clues;
}

}  // namespace sweep
