#include "kernels/judge/accuracy.h"

#include <algorithm>
#include <cmath>

#include <functional>
#include "kernels/formats/formats.h"

namespace sweep {
namespace {

Interval widened(Interval interval, Interval other) {
    return {std::min(interval.low, other.low), std::max(interval.high, other.high)};
}

// The normal inputs that share their upper 16 bits.
struct InputBin {
    Interval inputs{kInfinity, -kInfinity};
    bool wrong = false;
    bool lost = false;
    bool wrong_outside = false;
};

// In rising order of value.
std::size_t bin_of(float input) {
    return (std::bit_cast<std::uint32_t>(input) >> 16U) ^ (input < 0 ? 0xFFFFU : 0x8000U);
}

// From `first` up to, but not including, `end`.
struct BinRun {
    std::size_t first;
    std::size_t end;
};

template <typename Test>
std::vector<BinRun> runs_where(const std::vector<InputBin>& bins, Test holds) {
    std::vector<BinRun> runs;
    for (std::size_t index = 0; index < bins.size(); ++index) {
        if (!std::invoke(holds, bins[index])) {
            continue;
        }
        if (runs.empty() || runs.back().end != index) {
            runs.push_back({index, index});
        }
        ++runs.back().end;
    }
    return runs;
}

Interval inputs_of(const std::vector<InputBin>& bins, BinRun run) {
    return {bins[run.first].inputs.low, bins[run.end - 1].inputs.high};
}

std::vector<Interval> few_stretches(const std::vector<InputBin>& bins, bool InputBin::*flag) {
    constexpr std::size_t kMostStretches = 4;
    const std::vector<BinRun> runs = runs_where(bins, flag);
    std::vector<std::size_t> gaps;
    for (std::size_t index = 1; index < runs.size(); ++index) {
        gaps.push_back(runs[index].first - runs[index - 1].end);
    }
    std::ranges::sort(gaps, std::greater{});
    const std::size_t widest_joined = gaps.size() < kMostStretches ? 0 : gaps[kMostStretches - 1];
    std::vector<Interval> stretches;
    for (std::size_t index = 0; index < runs.size(); ++index) {
        const Interval inputs = inputs_of(bins, runs[index]);
        if (index > 0 && runs[index].first - runs[index - 1].end <= widest_joined) {
            stretches.back().high = inputs.high;
        } else {
            stretches.push_back(inputs);
        }
    }
    return stretches;
}

}  // namespace

Accuracy measure_accuracy(const Expected& expected, const HostTensor& got, const Tolerance& tolerance,
                          Interval domain) {
    constexpr std::size_t kBins = 1U << 16U;
    constexpr std::size_t kBinsInBand = 128;
    std::vector<InputBin> bins(kBins);
    Accuracy accuracy{.is_unrounded = expected.exact != nullptr, .bands = std::vector<ErrorBand>(kBins / kBinsInBand)};
    std::vector<double> measured(accuracy.bands.size());
    double correctly_rounded = 0;
    double worst = -1;
    for (std::int64_t i = 0; i < got.elements; ++i) {
        const auto input = static_cast<float>(expected.input[i]);
        const bool inside = domain.contains(input);
        if (!std::isnormal(input) || !expected.is_judged(i) || (!inside && !std::isfinite(expected.want[i]))) {
            continue;
        }
        InputBin& bin = bins[bin_of(input)];
        const bool wrong = !expected.is_right(i, got[i], tolerance);
        bin.inputs = widened(bin.inputs, {input, input});
        bin.wrong |= wrong;
        if (!inside) {
            bin.wrong_outside |= wrong;
            continue;
        }
        const std::size_t place = bin_of(input) / kBinsInBand;
        ErrorBand& band = accuracy.bands[place];
        const double error = std::abs(got[i] - expected.want[i]);
        band.inputs = widened(band.inputs, {input, input});
        band.wrong += wrong ? 1 : 0;
        band.max_abs_error = std::max(band.max_abs_error, std::isfinite(error) ? error : 0);
        const Expected::Measure measure = expected.measure_of(i, got[i]);
        if (measure == Expected::Measure::kLost) {
            bin.lost = true;
            ++band.lost;
        } else if (measure == Expected::Measure::kUlps) {
            const double ulps = std::abs(got[i] - expected.truth(i)) / expected.unit(i);
            band.max_ulp_error = std::max(band.max_ulp_error, ulps);
            band.mean_ulp_error += ulps;
            ++measured[place];
            correctly_rounded += error <= expected.unit(i) / 2 ? 1 : 0;
            if (ulps > worst) {
                worst = ulps;
                accuracy.worst_input = input;
            }
        }
    }

    double count = 0;
    double sum = 0;
    for (std::size_t place = 0; place < measured.size(); ++place) {
        count += measured[place];
        sum += accuracy.bands[place].mean_ulp_error;
        accuracy.bands[place].mean_ulp_error /= std::max(measured[place], 1.0);
    }
    if (count > 0) {
        accuracy.max_ulp_error = worst;
        accuracy.mean_ulp_error = sum / count;
        accuracy.correctly_rounded = correctly_rounded / count;
    }
    const auto is_empty = [](const auto& part) { return part.inputs.low > part.inputs.high; };
    std::erase_if(accuracy.bands, is_empty);
    std::erase_if(bins, is_empty);
    accuracy.lost_inputs = few_stretches(bins, &InputBin::lost);
    accuracy.wrong_outside_domain = few_stretches(bins, &InputBin::wrong_outside);
    if (const auto right = runs_where(bins, [](const InputBin& bin) { return !bin.wrong; }); !right.empty()) {
        accuracy.holds = inputs_of(bins, std::ranges::max(right, {}, [](BinRun run) { return run.end - run.first; }));
    }
    return accuracy;
}

}  // namespace sweep
