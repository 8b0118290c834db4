#include "results/triage/seen_failures.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "results/store/accuracy_json.h"
#include "results/store/damage_json.h"
#include "results/store/symptom.h"
#include "results/triage/summary.h"

namespace sweep {
namespace {

// Another seed finds a slightly larger error, and slightly wider intervals.
constexpr double kErrorRoom = 1.5;
constexpr double kIntervalRoom = 1.0 / 32;
constexpr std::size_t kMostIntervals = 32;

double rounded(double value, int digits) {
    return parse_json(fmt::format("{:.{}g}", value, digits)).get<double>();
}

// If there are too many, those that lie closest become one.
std::vector<Interval> widened(std::vector<Interval> intervals) {
    intervals = merged(std::move(intervals));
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
        intervals = merged(std::move(intervals));
    }
    for (auto& [low, high] : intervals) {
        const double width = high - low;
        const auto room = [&](double end) { return kIntervalRoom * std::min(width, std::max(std::abs(end), 1.0)); };
        low = std::min(low, rounded(low - room(low), 4));
        high = std::max(high, rounded(high + room(high), 4));
    }
    return merged(std::move(intervals));
}

// Inputs of each sign and binade whose error is so near the limit that other values there may pass it.
std::vector<Interval> nearly_wrong_inputs(const Result& result) {
    constexpr double kNearTheLimit = 0.75 * kAccuracyUlps;
    std::vector<Interval> inputs;
    for (const ErrorBand& band : parse_error_curve(result.error_curve)) {
        if (band.max_ulp_error > kNearTheLimit) {
            inputs.push_back(band.inputs);
        }
    }
    return inputs;
}

// The bands that have wrong inputs. Neighbours with about the same error become one, as far as it takes to leave few.
Json errors_by_input(const std::vector<ErrorBand>& curve) {
    constexpr std::size_t kMostBounds = 24;
    for (double room = 1.1;; room *= room) {
        Json bounds = Json::array();
        double least = 0;
        for (bool is_open = false; const ErrorBand& band : curve) {
            // With no end to the room, even bands that lie apart become one.
            const bool follows = std::exchange(is_open, band.wrong > 0) || (std::isinf(room) && !bounds.empty());
            const double error = std::max(band.max_ulp_error, 1.0);
            if (band.wrong == 0) {
                continue;
            }
            if (!follows || std::max<double>(error, bounds.back()[2]) > room * std::min(error, least)) {
                bounds.push_back({band.inputs.low, 0, error, 0});
                least = error;
            }
            Json& last = bounds.back();
            last = {last[0], band.inputs.high, std::max<double>(error, last[2]),
                    last[3].get<std::int64_t>() + band.wrong};
            least = std::min(least, error);
        }
        if (bounds.size() <= kMostBounds) {
            return bounds;
        }
    }
}

// Out to the second power of two from each end. A result joins many stretches in ways that vary, so many become one.
std::vector<Interval> in_whole_binades(std::vector<Interval> intervals) {
    constexpr std::size_t kMostApart = 3;
    const auto moved = [](double end, bool from_zero) {
        return end == 0 ? 0 : std::copysign(std::ldexp(1.0, std::ilogb(end) + (from_zero ? 2 : -1)), end);
    };
    for (auto& [low, high] : intervals) {
        low = rounded(moved(low, low < 0), 4);
        high = rounded(moved(high, high > 0), 4);
    }
    intervals = merged(std::move(intervals));
    if (intervals.size() > kMostApart) {
        return {{intervals.front().low, intervals.back().high}};
    }
    return intervals;
}

}  // namespace

void SeenFailures::add(const Vector& vector, const Result& result, bool same_seed) {
    const std::optional<Damage> damage = parse_damage(result.damage);
    ++count_;
    ops_.emplace(vector.op->name);
    const bool steps = vector.stimulus.covers_dtype() && twin_fails_too(result.blame);
    const Inputs inputs =
        vector.stimulus.kind == Stimulus::Kind::kExhaustive || same_seed ? Inputs::kSame : Inputs::kSameMagnitudes;
    inputs_of_next_run_ = std::max(inputs_of_next_run_, steps ? inputs : Inputs::kOther);
    if (inputs_of_next_run_ == Inputs::kSameMagnitudes) {
        std::ranges::copy(nearly_wrong_inputs(result), std::back_inserter(inputs_));
    }
    curve_ = inputs_of_next_run_ == Inputs::kSame && count_ == 1 ? parse_error_curve(result.error_curve)
                                                                 : std::vector<ErrorBand>{};
    blame_ = result.blame;
    wrong_ = std::max(wrong_, result.wrong.value_or(0));
    lost_ = std::max(lost_, result.lost.value_or(0));
    status_ = result.status;
    stage_ = result.stage;
    messages_.insert(message_pattern(result.message));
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

std::vector<Interval> SeenFailures::bounding_intervals() const {
    if (inputs_of_next_run_ == Inputs::kSame) {
        return merged(inputs_);
    }
    return inputs_of_next_run_ == Inputs::kOther ? widened(inputs_) : in_whole_binades(inputs_);
}

void SeenFailures::bound_errors(Json& entry) const {
    // Past this, the largest error in ULPs is set by how near an input falls to a root.
    constexpr double kLargeUlps = 64;
    constexpr double kRoomForRounding = 1.01;
    constexpr double kRoomNearRoots = 4;
    const bool is_same = inputs_of_next_run_ == Inputs::kSame;
    const auto bound = [&](const char* key, std::optional<double> error, double room) {
        if (error && std::isfinite(*error * 2 * room)) {
            entry[key] = rounded(std::abs(*error) * room, is_same ? 3 : 2);
        }
    };
    if (inputs_of_next_run_ != Inputs::kSameMagnitudes) {
        bound("max_abs_error", abs_error_, is_same ? kRoomForRounding : kErrorRoom);
        // A bound in ULPs excuses no lost result, and their count grows with the tensor. The absolute bound holds them.
        if (is_same || lost_ == 0) {
            bound("max_ulp_error", ulp_error_, is_same ? kRoomForRounding : kErrorRoom);
        }
    } else if (ulp_error_ <= kLargeUlps) {
        bound("max_ulp_error", ulp_error_, kErrorRoom);
    } else if (!non_finite_) {
        // An error that reaches infinity passes through every size on its way.
        bound("max_abs_error", abs_error_, kRoomNearRoots);
    }
}

void SeenFailures::bound_counts(Json& entry) const {
    // Other counts grow with the tensor.
    if (inputs_of_next_run_ == Inputs::kOther) {
        return;
    }
    // Five standard deviations of the difference between two draws. What one draw lacks, another may have once.
    const auto with_room = [&](std::int64_t count) {
        const double deviation = std::sqrt(2 * std::max(static_cast<double>(count), 1.0));
        return count + (inputs_of_next_run_ == Inputs::kSame ? 0 : std::llround(5 * deviation));
    };
    entry["max_wrong"] = with_room(wrong_);
    entry["max_lost"] = with_room(lost_);
}

Json SeenFailures::bounds() const {
    Json entry{{"ops", ops_}, {"status", name_of(status_)}};
    if (stage_) {
        entry["stage"] = name_of(*stage_);
    }
    if (blame_) {
        entry["blame"] = name_of(*blame_);
    }
    // The message of wrong values only tells of the damage, which has bounds of its own.
    if (status_ != Status::kFail || wrong_ == 0) {
        entry["messages"] = messages_;
    }
    if (status_ != Status::kFail) {
        return entry;
    }
    entry["damage"] = patterns_;
    entry["input_classes"] = classes_;
    // Where the damage follows the place, the inputs that happened to lie there say nothing.
    if (with_intervals_ * 2 >= count_) {
        for (const Interval& interval : bounding_intervals()) {
            entry["input_intervals"].push_back({interval.low, interval.high});
        }
    }
    if (!curve_.empty()) {
        entry["errors_by_input"] = errors_by_input(curve_);
    }
    bound_errors(entry);
    bound_counts(entry);
    if (non_finite_) {
        entry["non_finite"] = true;
    }
    return entry;
}

}  // namespace sweep
