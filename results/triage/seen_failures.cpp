#include "results/triage/seen_failures.h"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "results/store/accuracy_json.h"
#include "results/store/damage_json.h"
#include "results/triage/summary.h"

namespace sweep {
namespace {

// How much of a vector's inputs another seed can change.
enum class Inputs : std::uint8_t { kSame, kSameMagnitudes, kOther };

// Of several failures: the largest of each figure.
struct Extremes {
    std::int64_t wrong = 0;
    std::int64_t lost = 0;
    std::optional<double> abs_error{};
    std::optional<double> ulp_error{};
    bool non_finite = false;
    Inputs inputs = Inputs::kSame;
};

double rounded(double value, int digits) {
    return parse_json(fmt::format("{:.{}g}", value, digits)).get<double>();
}

// Another seed finds slightly wider intervals. If there are too many, those that lie closest become one.
std::vector<Interval> widened(std::vector<Interval> intervals) {
    constexpr double kRoom = 1.0 / 32;
    constexpr std::size_t kMostIntervals = 32;
    intervals = merged(std::move(intervals));
    std::multimap<double, std::size_t> gaps;
    for (std::size_t at = 1; at < intervals.size(); ++at) {
        gaps.emplace(std::asinh(intervals[at].low) - std::asinh(intervals[at - 1].high), at);
    }
    for (; gaps.size() >= kMostIntervals; gaps.erase(gaps.begin())) {
        intervals[gaps.begin()->second - 1].high = intervals[gaps.begin()->second].low;
    }
    intervals = merged(std::move(intervals));
    for (auto& [low, high] : intervals) {
        const double width = high - low;
        const auto room = [&](double end) { return kRoom * std::min(width, std::max(std::abs(end), 1.0)); };
        low = std::min(low, rounded(low - room(low), 4));
        high = std::max(high, rounded(high + room(high), 4));
    }
    return merged(std::move(intervals));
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
    return intervals.size() > kMostApart ? std::vector<Interval>{{intervals.front().low, intervals.back().high}}
                                         : intervals;
}

std::vector<Interval> bounding_intervals(const Members& failures, Inputs inputs) {
    // Other values of a sign and binade may pass the limit where the error is so near it.
    constexpr double kNearTheLimit = 0.75 * kAccuracyUlps;
    std::vector<Interval> wrong;
    for (const Failure* failure : failures) {
        std::ranges::copy(wrong_inputs(failure->damage, failure->result.worst), std::back_inserter(wrong));
        for (const ErrorBand& band :
             parse_error_curve(inputs == Inputs::kSameMagnitudes ? failure->result.error_curve : "")) {
            if (band.max_ulp_error > kNearTheLimit) {
                wrong.push_back(band.inputs);
            }
        }
    }
    return inputs == Inputs::kSame    ? merged(wrong)
           : inputs == Inputs::kOther ? widened(wrong)
                                      : in_whole_binades(wrong);
}

void bound_figures(const Extremes& most, Json& entry) {
    // Past this, the largest error in ULPs is set by how near an input falls to a root.
    constexpr double kLargeUlps = 64;
    constexpr double kRoomNearRoots = 4;
    const bool is_same = most.inputs == Inputs::kSame;
    // For rounding, or else for another seed, which finds a slightly larger error.
    const double usual_room = is_same ? 1.01 : 1.5;
    const auto bound = [&](const char* key, std::optional<double> error, double room) {
        if (error && std::isfinite(*error * 2 * room)) {
            entry[key] = rounded(std::abs(*error) * room, is_same ? 3 : 2);
        }
    };
    if (most.inputs != Inputs::kSameMagnitudes) {
        bound("max_abs_error", most.abs_error, usual_room);
        // A bound in ULPs excuses no lost result, and their count grows with the tensor. The absolute bound holds them.
        bound("max_ulp_error", is_same || most.lost == 0 ? most.ulp_error : std::nullopt, usual_room);
    } else if (most.ulp_error <= kLargeUlps) {
        bound("max_ulp_error", most.ulp_error, usual_room);
    } else if (!most.non_finite) {
        // An error that reaches infinity passes through every size on its way.
        bound("max_abs_error", most.abs_error, kRoomNearRoots);
    }
    // Five standard deviations of the difference between two draws. What one draw lacks, another may have once.
    const auto with_room = [&](std::int64_t count) {
        return count + (is_same ? 0 : std::llround(5 * std::sqrt(2 * std::max<std::int64_t>(count, 1))));
    };
    // Other counts grow with the tensor.
    if (most.inputs != Inputs::kOther) {
        entry.update({{"max_wrong", with_room(most.wrong)}, {"max_lost", with_room(most.lost)}});
    }
    if (most.non_finite) {
        entry["non_finite"] = true;
    }
}

}  // namespace

Json bounds_of(const Members& failures, bool same_seed) {
    Extremes most;
    std::map<std::string, std::set<std::string>> names;
    std::size_t with_intervals = 0;
    for (const Failure* failure : failures) {
        const Result& result = failure->result;
        const Stimulus& stimulus = failure->vector.stimulus;
        const Damage damage = failure->damage.value_or(Damage{});
        const Inputs inputs =
            stimulus.kind == Stimulus::Kind::kExhaustive || same_seed ? Inputs::kSame : Inputs::kSameMagnitudes;
        most = {
            std::max(most.wrong, result.wrong.value_or(0)),
            std::max(most.lost, result.lost.value_or(0)),
            std::max(most.abs_error, result.max_abs_error),
            std::max(most.ulp_error, result.max_ulp_error),
            most.non_finite || result.wrong_non_finite > 0,
            std::max(most.inputs, stimulus.covers_dtype() && twin_fails_too(result.blame) ? inputs : Inputs::kOther)};
        names["ops"].insert(failure->op());
        names["messages"].insert(failure->symptom.message);
        names["input_classes"].insert(damage.classes.begin(), damage.classes.end());
        std::ranges::copy(damage_names(failure->damage), std::inserter(names["damage"], names["damage"].end()));
        with_intervals += damage.intervals.empty() ? 0 : 1;
    }
    const Result& first = failures[0]->result;
    Json entry = names;
    entry["status"] = name_of(first.status);
    entry.update(first.stage ? Json{{"stage", name_of(*first.stage)}} : Json::object());
    entry.update(first.blame ? Json{{"blame", name_of(*first.blame)}} : Json::object());
    if (first.status != Status::kFail) {
        entry.erase("damage");
        entry.erase("input_classes");
        return entry;
    }
    // The message of wrong values only tells of the damage, which has bounds of its own.
    if (most.wrong > 0) {
        entry.erase("messages");
    }
    // Where the damage follows the place, the inputs that happened to lie there say nothing.
    if (with_intervals * 2 >= failures.size()) {
        for (const Interval& interval : bounding_intervals(failures, most.inputs)) {
            entry["input_intervals"].push_back({interval.low, interval.high});
        }
    }
    if (const auto curve = parse_error_curve(first.error_curve);
        most.inputs == Inputs::kSame && failures.size() == 1 && !curve.empty()) {
        entry["errors_by_input"] = errors_by_input(curve);
    }
    bound_figures(most, entry);
    return entry;
}

}  // namespace sweep
