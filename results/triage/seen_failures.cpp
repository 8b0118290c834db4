#include "results/triage/seen_failures.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "results/store/damage_json.h"

namespace sweep {
namespace {

// Another seed finds a slightly larger error, and slightly wider intervals.
constexpr double kErrorRoom = 1.5;
constexpr double kIntervalRoom = 1.0 / 32;
constexpr std::size_t kMostIntervals = 32;

double rounded(double value, int digits) {
    return parse_json(fmt::format("{:.{}g}", value, digits)).get<double>();
}

std::vector<Interval> without_overlaps(std::vector<Interval> intervals) {
    std::ranges::sort(intervals, {}, &Interval::low);
    std::vector<Interval> joined;
    for (const Interval& interval : intervals) {
        if (joined.empty() || interval.low > joined.back().high) {
            joined.push_back(interval);
        }
        joined.back().high = std::max(joined.back().high, interval.high);
    }
    return joined;
}

// If there are too many, those that lie closest become one.
std::vector<Interval> widened(std::vector<Interval> intervals) {
    intervals = without_overlaps(std::move(intervals));
    if (intervals.size() > kMostIntervals) {
        const auto gap_after = [&](std::size_t at) {
            return std::asinh(intervals[at + 1].low) - std::asinh(intervals[at].high);
        };
        std::vector<double> gaps(intervals.size() - 1);
        for (std::size_t at = 0; at < gaps.size(); ++at) {
            gaps[at] = gap_after(at);
        }
        std::ranges::sort(gaps, std::greater{});
        for (std::size_t at = 0; at < gaps.size(); ++at) {
            if (gap_after(at) <= gaps[kMostIntervals - 1]) {
                intervals[at].high = intervals[at + 1].low;
            }
        }
        intervals = without_overlaps(std::move(intervals));
    }
    for (auto& [low, high] : intervals) {
        const double width = high - low;
        const auto room = [&](double end) { return kIntervalRoom * std::min(width, std::max(std::abs(end), 1.0)); };
        low = std::min(low, rounded(low - room(low), 4));
        high = std::max(high, rounded(high + room(high), 4));
    }
    return without_overlaps(std::move(intervals));
}

}  // namespace

void SeenFailures::add(const StoredResult& stored) {
    const Result& result = stored.result;
    const std::optional<Damage> damage = parse_damage(result.damage);
    ++count_;
    ops_.insert(stored.op);
    status_ = result.status;
    stage_ = result.stage;
    std::ranges::copy(damage_names(damage), std::inserter(patterns_, patterns_.end()));
    if (damage) {
        classes_.insert(damage->classes.begin(), damage->classes.end());
        with_intervals_ += damage->intervals.empty() ? 0 : 1;
    }
    std::ranges::copy(wrong_inputs(damage, result.worst), std::back_inserter(inputs_));
    abs_error_ = std::max(abs_error_, result.max_abs_error);
    ulp_error_ = std::max(ulp_error_, result.max_ulp_error);
    non_finite_ = non_finite_ || result.wrong_non_finite > 0;
}

Json SeenFailures::bounds() const {
    Json entry{{"ops", ops_}, {"status", name_of(status_)}};
    if (stage_) {
        entry["stage"] = name_of(*stage_);
    }
    if (status_ != Status::kFail) {
        return entry;
    }
    entry["damage"] = patterns_;
    entry["input_classes"] = classes_;
    // Where the damage follows the place, the inputs that happened to lie there say nothing.
    if (with_intervals_ * 2 >= count_) {
        for (const Interval& interval : widened(inputs_)) {
            entry["input_intervals"].push_back({interval.low, interval.high});
        }
    }
    for (const auto& [key, error] : {std::pair("max_abs_error", abs_error_), std::pair("max_ulp_error", ulp_error_)}) {
        if (error && std::isfinite(*error * 2 * kErrorRoom)) {
            entry[key] = rounded(std::abs(*error) * kErrorRoom, 2);
        }
    }
    if (non_finite_) {
        entry["non_finite"] = true;
    }
    return entry;
}

}  // namespace sweep
