#include "results/compare/accuracy_change.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "results/compare/growth.h"
#include "results/reports/accuracy_report.h"
#include "results/reports/rates.h"
#include "results/store/accuracy_json.h"

namespace sweep {
namespace {

constexpr Growth kUlpGrowth{1.5, 0.25};
constexpr Growth kAbsoluteGrowth{2, 1e-6};
constexpr Growth kPccLossGrowth{2, 1e-5};
// An op gives the same bits every time, so these need only keep out changes that are too small to matter.
constexpr Growth kBandLargestGrowth{1.25, 0.1};
constexpr Growth kBandMeanGrowth{1.25, 0.05};

// Lost results count in no error, so they decide first. The largest error decides before the mean.
bool is_worse(const ErrorBand& from, const ErrorBand& to) {
    if (from.lost != to.lost) {
        return to.lost > from.lost;
    }
    return kBandLargestGrowth.is_met(from.max_ulp_error, to.max_ulp_error) ||
           (kBandMeanGrowth.is_met(from.mean_ulp_error, to.mean_ulp_error) &&
            !kBandLargestGrowth.is_met(to.max_ulp_error, from.max_ulp_error));
}

void extend(ErrorBand& range, const ErrorBand& next) {
    range.inputs.high = next.inputs.high;
    range.max_ulp_error = std::max(range.max_ulp_error, next.max_ulp_error);
    range.mean_ulp_error = std::max(range.mean_ulp_error, next.mean_ulp_error);
    range.lost += next.lost;
}

// A vector fixes its inputs, so a band has the same ends in both. One that only one side has is passed over.
std::vector<ChangedRange> worse_ranges(const Accuracy& from, const Accuracy& to) {
    std::map<std::pair<double, double>, const ErrorBand*> earlier;
    for (const ErrorBand& band : from.bands) {
        earlier[{band.inputs.low, band.inputs.high}] = &band;
    }
    std::vector<ChangedRange> ranges;
    bool is_open = false;
    for (const ErrorBand& band : to.bands) {
        const auto match = earlier.find({band.inputs.low, band.inputs.high});
        const bool worse = match != earlier.end() && is_worse(*match->second, band);
        if (worse && is_open) {
            extend(ranges.back().before, *match->second);
            extend(ranges.back().after, band);
        } else if (worse) {
            ranges.push_back({*match->second, band});
        }
        is_open = worse;
    }
    std::ranges::stable_sort(ranges, {}, [](const ChangedRange& range) {
        return std::pair(range.before.lost - range.after.lost, range.before.max_ulp_error - range.after.max_ulp_error);
    });
    return ranges;
}

std::string describe_lost(std::int64_t before, std::int64_t after) {
    return fmt::format("{} lost, was {}", with_commas(after), with_commas(before));
}

std::string describe_ulps(std::string_view figure, double before, double after) {
    return fmt::format("{} error {:.3g} ULP, was {:.3g}", figure, after, before);
}

std::string describe_range(const ChangedRange& range) {
    const auto& [before, after] = range;
    const auto [least, most] = std::minmax(before.max_ulp_error, after.max_ulp_error);
    std::string figures = kBandLargestGrowth.is_met(least, most)
                              ? describe_ulps("largest", before.max_ulp_error, after.max_ulp_error)
                              : describe_ulps("mean", before.mean_ulp_error, after.mean_ulp_error);
    if (before.lost != after.lost) {
        figures = describe_lost(before.lost, after.lost);
    }
    return fmt::format("inputs in [{}, {}]: {}", after.inputs.low, after.inputs.high, figures);
}

AccuracyChange change_in(std::vector<ChangedRange> ranges) {
    constexpr std::size_t kMostNamed = 2;
    std::vector<std::string> parts;
    for (const ChangedRange& range : std::span(ranges).first(std::min(ranges.size(), kMostNamed))) {
        parts.push_back(describe_range(range));
    }
    if (const std::size_t rest = ranges.size() - parts.size(); rest > 0) {
        parts.push_back(fmt::format("and {} more range{}", rest, rest == 1 ? "" : "s"));
    }
    return {fmt::format("{}", fmt::join(parts, "; ")), std::move(ranges)};
}

// Format 2 measured float32 against the nearest float to the true value. That is at most half a ULP from what is
// measured now, and its mean is another figure.
void measure_alike(Accuracy& rounded, Accuracy& unrounded) {
    constexpr double kHalfAndRounding = 0.51;
    for (std::size_t index = 0; index < std::min(rounded.bands.size(), unrounded.bands.size()); ++index) {
        ErrorBand& band = unrounded.bands[index];
        if (std::abs(band.max_ulp_error - rounded.bands[index].max_ulp_error) <= kHalfAndRounding) {
            band.max_ulp_error = rounded.bands[index].max_ulp_error;
        }
        band.mean_ulp_error = rounded.bands[index].mean_ulp_error;
    }
}

AccuracyChanges compare_bands(const Accuracy& before, const Accuracy& after) {
    std::vector<ChangedRange> gains = worse_ranges(after, before);
    for (ChangedRange& range : gains) {
        std::swap(range.before, range.after);
    }
    return {change_in(worse_ranges(before, after)), change_in(std::move(gains))};
}

// Format 1 had no `lost`, and counted lost results and subnormals in the largest ULP error.
bool measured_alike(const Result& one, const Result& other) {
    return one.lost.has_value() == other.lost.has_value();
}

// The first figure that moved decides.
AccuracyChanges compare_figures(const Result& before, const Result& after) {
    const auto moved = [](const Growth& growth, std::optional<double> one, std::optional<double> other) {
        return growth.is_met(one, other) || growth.is_met(other, one);
    };
    const auto change = [](bool is_loss, std::string words) {
        AccuracyChanges changes;
        (is_loss ? changes.loss : changes.gain).words = std::move(words);
        return changes;
    };
    if (before.lost && after.lost && before.lost != after.lost) {
        return change(after.lost > before.lost, describe_lost(*before.lost, *after.lost));
    }
    if (measured_alike(before, after) && moved(kUlpGrowth, before.max_ulp_error, after.max_ulp_error)) {
        return change(after.max_ulp_error > before.max_ulp_error,
                      describe_ulps("largest", *before.max_ulp_error, *after.max_ulp_error));
    }
    if (moved(kAbsoluteGrowth, before.max_abs_error, after.max_abs_error)) {
        return change(after.max_abs_error > before.max_abs_error,
                      fmt::format("largest error {:.3g}, was {:.3g}", *after.max_abs_error, *before.max_abs_error));
    }
    if (before.pcc && after.pcc && moved(kPccLossGrowth, 1 - *before.pcc, 1 - *after.pcc)) {
        return change(after.pcc < before.pcc, fmt::format("PCC {:.6f}, was {:.6f}", *after.pcc, *before.pcc));
    }
    return {};
}

}  // namespace

AccuracyChanges compare_accuracy(const Result& before, const Result& after) {
    // Misplaced or stale values are not the op's, and may differ between equal runs.
    if (before.blame == Blame::kPlacement || after.blame == Blame::kPlacement) {
        return {};
    }
    if (!before.accuracy.empty() && before.accuracy == after.accuracy) {
        return {};
    }
    std::optional<Accuracy> old_bands = parse_accuracy(before.accuracy);
    std::optional<Accuracy> new_bands = parse_accuracy(after.accuracy);
    if (old_bands && new_bands && !old_bands->bands.empty() && !new_bands->bands.empty()) {
        if (old_bands->is_unrounded != new_bands->is_unrounded) {
            new_bands->is_unrounded ? measure_alike(*old_bands, *new_bands) : measure_alike(*new_bands, *old_bands);
        }
        return compare_bands(*old_bands, *new_bands);
    }
    const bool both_pass = before.status == Status::kPass && after.status == Status::kPass;
    const bool blames_op = before.blame == Blame::kOp || after.blame == Blame::kOp;
    if (both_pass || (measured_alike(before, after) && (before.status == after.status || blames_op))) {
        return compare_figures(before, after);
    }
    return {};
}

}  // namespace sweep
