#include "harness/investigate/refutation.h"

#include <algorithm>
#include <set>
#include <utility>

namespace sweep {

using mining::Conjunction;
using mining::Row;
using mining::Rows;

namespace {

// Names and flags pick a code path in the runtime. Counts seldom do.
bool is_form(const mining::Feature& feature) {
    return feature.kind == mining::Feature::Kind::kFact && std::isfinite(feature.cost) &&
           (feature.fact->type == FactType::kText || feature.fact->type == FactType::kFlag);
}

// The pairs of those forms that tell a tensor's geometry, each as one number.
std::vector<std::size_t> geometry_pairs(const Forms& forms) {
    constexpr std::size_t kCodes = kFactorCount * kMostLevels;
    std::vector<std::size_t> pairs;
    for (std::size_t first = 0; first < static_cast<std::size_t>(Factor::kDtype); ++first) {
        for (std::size_t second = 0; second < first; ++second) {
            pairs.push_back((first * kMostLevels + forms.levels.at(first)) * kCodes + second * kMostLevels +
                            forms.levels.at(second));
        }
    }
    return pairs;
}

}  // namespace

Refutation::Refutation(mining::Observations& observations, const std::vector<mining::Cause>& causes,
                       const mining::Cause& cause, const Candidates& candidates)
    : observations_(observations),
      table_(observations.table()),
      cause_(cause),
      candidates_(candidates),
      rivals_(cause.rivals) {
    std::ranges::transform(candidates, std::back_inserter(open_), [](const auto& entry) { return entry.first; });
    for (const mining::Cause& other : causes) {
        const bool is_apart = other.meeting(table_, cause.members).size() * 2 <= cause.members.size();
        if (&other != &cause && is_apart && !other.is_list && !other.members.empty() &&
            (other.tested != nullptr || other.members[0] < observations.run_rows())) {
            open_ = mining::rows_without(open_, other.meeting(table_, open_));
        }
    }
}

// Unless that leaves none.
Rows Refutation::without_likely_hangs(const Rows& rows) {
    mining::Examples hangs;
    for (const auto& [row, failure] : observations_.failures()) {
        (failure.result.status == Status::kTimeout ? hangs.failing : hangs.passing).push_back(row);
    }
    if (std::exchange(hangs_fitted_, hangs.failing.size()) != hangs.failing.size()) {
        hang_conditions_.clear();
        // Its rivals may be the truth as well.
        while (const std::optional<mining::Fit> fit = fit_condition(table_, hangs, true)) {
            hang_conditions_.push_back(fit->conjunction);
            std::ranges::copy(fit->rivals, std::back_inserter(hang_conditions_));
            hangs.failing = mining::rows_without(hangs.failing, rows_meeting(table_, fit->conjunction, hangs.failing));
        }
    }
    Rows safe = rows;
    for (const Conjunction& condition : hang_conditions_) {
        if (Rows safer = mining::rows_without(safe, rows_meeting(table_, condition, safe)); !safer.empty()) {
            safe = std::move(safer);
        }
    }
    return safe;
}

std::optional<Row> Refutation::take_best(const Rows& rows, const Merit& merit, Random& random) {
    std::optional<std::pair<double, Row>> best;
    for (const Row row : without_likely_hangs(rows)) {
        best =
            std::max(best, std::optional(std::pair(merit(row) + static_cast<double>(random.below(1000)) / 2000, row)));
    }
    if (!best) {
        return std::nullopt;
    }
    const Row row = best->second;
    std::erase(open_, row);
    taken_ = mining::rows_of_either(taken_, {row});
    return row;
}

// Values that have seldom been seen count most, and above all those of the condition's own facts, where its edge is.
Refutation::Merit Refutation::novelty_among(const Rows& seen) const {
    std::vector<double> weights;
    std::ranges::transform(table_.features(), std::back_inserter(weights),
                           [](const mining::Feature& feature) { return is_form(feature) ? 1 : 0.05; });
    for (const mining::Term& term : cause_.conjunction.terms) {
        weights[term.feature] = 2;
    }
    return [this, weights, counts = table_.count_codes(seen)](Row row) {
        double sum = 0;
        for (std::size_t index = 0; const mining::Code code : table_.codes(row)) {
            sum += weights[index++] / (1 + counts[code]);
        }
        return sum;
    };
}

std::optional<Row> Refutation::disputed(Random& random) {
    const auto differing = [&](const Conjunction& rival, const Rows& rows) {
        const Rows ours = cause_.meeting(table_, rows);
        const Rows theirs = rows_meeting(table_, rival, rows);
        return mining::rows_without(mining::rows_of_either(ours, theirs), mining::rows_of_both(ours, theirs));
    };
    // Had the condition been wrong about one of these, there would be a new fit.
    std::erase_if(rivals_, [&](const Conjunction& rival) { return !differing(rival, taken_).empty(); });
    std::map<Row, int> disputes;
    for (const Conjunction& rival : rivals_) {
        for (const Row row : differing(rival, open_)) {
            ++disputes[row];
        }
    }
    Rows rows;
    std::ranges::transform(disputes, std::back_inserter(rows), [](const auto& entry) { return entry.first; });
    return take_best(
        rows, [&](Row row) { return disputes[row] - 2.0 * candidates_.at(row).foreign; }, random);
}

std::optional<Row> Refutation::inside(bool only_new_form, Random& random) {
    const Rows seen = cause_.meeting(table_, observations_.judged());
    std::set<std::size_t> pairs;
    for (const Row row : seen) {
        if (const auto failure = observations_.failures().find(row); failure != observations_.failures().end()) {
            std::ranges::copy(geometry_pairs(forms_of(failure->second.vector)), std::inserter(pairs, pairs.end()));
        }
    }
    const auto new_pairs = [&](Row row) {
        return std::ranges::count_if(geometry_pairs(candidates_.at(row).forms),
                                     [&](std::size_t pair) { return !pairs.contains(pair); });
    };
    Rows rows = cause_.meeting(table_, open_);
    if (only_new_form) {
        const std::vector<std::uint32_t> counts = table_.count_codes(seen);
        std::erase_if(rows, [&](Row row) {
            return new_pairs(row) == 0 &&
                   std::ranges::none_of(table_.features(), [&, index = 0](const mining::Feature& feature) mutable {
                       return counts[table_.codes(row)[index++]] == 0 && is_form(feature);
                   });
        });
    }
    const Merit novelty = novelty_among(seen);
    return take_best(
        rows, [&](Row row) { return novelty(row) + static_cast<double>(new_pairs(row)) / 2; }, random);
}

Rows Refutation::meeting_only(const Conjunction& rest, const Rows& rows) const {
    return mining::rows_without(rows_meeting(table_, rest, rows), cause_.meeting(table_, rows));
}

std::optional<Row> Refutation::other_name(Random& random) {
    for (std::size_t index = 0; index < cause_.conjunction.terms.size(); ++index) {
        const std::size_t feature = cause_.conjunction.terms[index].feature;
        const Conjunction rest = cause_.conjunction.without(index);
        const std::vector<std::uint32_t> seen = table_.count_codes(meeting_only(rest, observations_.judged()));
        Rows rows = meeting_only(rest, open_);
        std::erase_if(rows, [&](Row row) { return seen[table_.codes(row)[feature]] > 0; });
        if (!rows.empty() && table_.features()[feature].fact->type == FactType::kText) {
            return take_best(
                rows, [&](Row row) { return -candidates_.at(row).foreign; }, random);
        }
    }
    return std::nullopt;
}

std::optional<Row> Refutation::near_miss(Random& random) {
    const std::size_t terms = cause_.conjunction.terms.size();
    // Where no vector lacks one term alone, any that the condition spares will do.
    for (std::size_t tried = 0; tried <= terms; ++tried) {
        const Conjunction rest = tried < terms ? cause_.conjunction.without(turn_++ % terms) : Conjunction{};
        if (const Rows rows = meeting_only(rest, open_); !rows.empty()) {
            // A pass says most where the rest of the call is as the failures have it.
            const Merit novelty = novelty_among(meeting_only(rest, observations_.judged()));
            return take_best(
                rows, [&](Row row) { return std::min(novelty(row), 3.0) - 2.0 * candidates_.at(row).foreign; }, random);
        }
    }
    return std::nullopt;
}

std::optional<Row> Refutation::neighbour_of(Row row, Random& random) {
    const bool is_inside = !cause_.meeting(table_, {row}).empty();
    const auto on_its_side = [&](const Rows& rows) {
        return is_inside ? cause_.meeting(table_, rows) : mining::rows_without(rows, cause_.meeting(table_, rows));
    };
    // What sets it apart from the others on its side is likeliest to be the reason.
    const std::vector<std::uint32_t> counts = table_.count_codes(on_its_side(observations_.judged()));
    const auto likeness = [&](Row other) {
        double sum = 0;
        for (std::size_t index = 0; const mining::Code code : table_.codes(row)) {
            const bool is_shared = code == table_.codes(other)[index];
            if (is_form(table_.features()[index])) {
                sum += is_shared ? 4.0 / (1 + counts[code]) : -0.15;
            } else {
                sum += is_shared ? 0 : -0.05;
            }
            ++index;
        }
        return sum;
    };
    return take_best(on_its_side(open_), likeness, random);
}

}  // namespace sweep
