#include "harness/investigate/refutation.h"

#include <fmt/format.h>

namespace sweep {
namespace {

using mining::Cause, mining::Code, mining::FactTable, mining::Row, mining::Rows;
using mining::is_rare, mining::rows_of_both, mining::rows_of_either, mining::rows_without;

// The right predictions that confirm a condition, on each side of it.
constexpr std::size_t kEnoughPredictions = 12;
// Each term is tried until the passes beyond it have this lead.
constexpr std::int64_t kEnoughLead = 3;
// Past this many, a doubt that is left holds up no confirmation.
constexpr std::size_t kPlentyOfPredictions = 60;

}  // namespace

Refutation::Refutation(const mining::Observations& seen, Row origin, Row plainest, Rows untried)
    : seen_(seen), origin_(origin), plainest_(plainest), untried_(std::move(untried)) {
    refit();
}

void Refutation::refit() {
    const FactTable& table = seen_.table;
    const std::vector<Cause> causes = find_causes(seen_);
    const auto own = std::ranges::find_if(
        causes, [&](const Cause& one) { return std::ranges::binary_search(one.members, origin_); });
    const std::optional<Cause> before = std::exchange(cause_, own == causes.end() ? std::nullopt : std::optional(*own));
    // Other words for the same vectors are no better, and would lose what the condition has predicted.
    if (before && cause_ && before->is_list == cause_->is_list &&
        before->meeting(table, seen_.judged) == cause_->matched) {
        cause_->rivals.push_back(std::exchange(cause_->conjunction, before->conjunction));
    } else {
        predicted_.clear();
    }
    const Rows all = rows_of_either(seen_.judged, untried_);
    const Cause mine = cause_.value_or(Cause{{}, nullptr, false, {origin_}});
    foreign_.clear();
    for (const Cause& other : causes) {
        if (other.members.empty() || other.members == mine.members) {
            continue;
        }
        // One that only probes have shown may be a piece of this one.
        const bool is_apart = !other.is_list && (other.tested != nullptr || other.members[0] < seen_.run_rows) &&
                              other.meeting(table, mine.members).size() * 2 <= mine.members.size();
        foreign_ =
            rows_of_either(rows_of_either(foreign_, other.members), is_apart ? other.meeting(table, untried_) : Rows{});
    }
    const Rows inside = cause_ ? mine.meeting(table, all) : Rows{};
    sides_ = {{inside}};
    for (std::size_t term = 0; term < mine.conjunction.size(); ++term) {
        sides_.push_back({rows_without(rows_meeting(table, without_term(mine.conjunction, term), all), inside),
                          mine.conjunction[term].feature, !table.features()[mine.conjunction[term].feature].is_form});
    }
    sides_.push_back({rows_without(all, inside)});
    disputes_.clear();
    for (const mining::Conjunction& rival : mine.rivals) {
        const Rows theirs = rows_meeting(table, rival, all);
        disputes_.push_back(rows_of_either(rows_without(inside, theirs), rows_without(theirs, inside)));
    }
}

Rows Refutation::like_origin(const Rows& rows) const {
    const Symptom& symptom = seen_.failures.at(origin_).symptom;
    return seen_.failures_among(rows, [&](const Failure& one) { return same_symptom(one.symptom, symptom); });
}

std::pair<Rows, Rows> Refutation::misses_and_hits(const Rows& rows) const {
    const std::optional<Blame> blame = seen_.failures.at(origin_).result.blame;
    const Rows spared = rows_of_both(rows, seen_.spared_by(blame));
    const Rows struck = seen_.failures_among(rows_without(rows, foreign_), [&](const Failure& one) {
        return twin_fails_too(one.result.blame) == twin_fails_too(blame);
    });
    const Rows missed = like_origin(rows_without(struck, sides_[0].rows));
    return {rows_of_either(rows_of_both(spared, sides_[0].rows), missed),
            rows_of_either(rows_without(spared, sides_[0].rows), rows_of_both(struck, sides_[0].rows))};
}

// Many right probes must not outweigh what the run shows, but one pass in a short run shows nothing.
bool Refutation::is_too_wide() const {
    const Rows inside = rows_of_both(sides_[0].rows, seen_.judged);
    const Rows passes = misses_and_hits(inside).first;
    const std::size_t of_run = seen_.of_run(passes).size();
    return !is_rare(passes.size(), inside.size()) || (of_run > 1 && !is_rare(of_run, seen_.of_run(inside).size()));
}

bool Refutation::fits_well() const {
    return cause_ && !is_too_wide() && is_rare(misses_and_hits(predicted_).first.size(), predicted_.size());
}

// Another guess may only be the rest of this cause, so its failures count here.
Rows Refutation::failures_beyond(const Side& side) const {
    Rows failures = like_origin(side.rows);
    for (const mining::Tested& other : seen_.tested) {
        failures = rows_without(failures, other.rows);
    }
    return failures;
}

// A form picks a code path, which may share a part of the fault. A size that is no sharp edge stands in for something
// else, and would lose the failures of the next night.
std::int64_t Refutation::lead_of(const Side& side) const {
    const Rows passes = misses_and_hits(rows_of_both(side.rows, seen_.judged)).second;
    return std::ssize(passes) - std::ssize(failures_beyond(side)) * (side.is_size ? 4 : 1);
}

// A value is in doubt as far as the condition has been wrong about the side's vectors that have it. The doubt that it
// starts with makes a condition that names no dtype try them all, and one that names a dtype try the others.
std::optional<Row> Refutation::best_on(const Side& side, bool is_owed, Random& random) const {
    constexpr double kDoubtOfUnseen = 0.4;
    constexpr double kTolerableDoubt = 0.25;
    // If so many give the search no new term, more will not.
    constexpr std::uint32_t kTellingMisses = 4;
    const FactTable& table = seen_.table;
    const bool is_inside = &side == sides_.data();
    const Rows judged = rows_of_both(side.rows, seen_.judged);
    const Rows misses = side.is_size ? failures_beyond(side) : misses_and_hits(judged).first;
    const auto missed = table.count_codes(misses);
    const auto sought = table.count_codes(rows_without(misses, seen_.of_run(misses)));
    // The condition was fitted to the run's failures, so they settle no doubt.
    const auto tried =
        table.count_codes(is_inside ? rows_of_either(rows_without(judged, seen_.of_run(judged)), misses) : judged);
    // The term that a condition lacks may be where another guess holds too.
    const Rows open = rows_without(rows_of_both(side.rows, untried_), is_inside && is_too_wide() ? Rows{} : foreign_);
    const auto hung = table.count_codes(
        seen_.failures_among(side.rows, [](const Failure& one) { return one.result.status == Status::kTimeout; }));
    std::vector<int> disputed(side.rows.empty() ? 0 : side.rows.back() + 1);
    for (const Rows& dispute : disputes_) {
        for (const Row row : rows_of_both(dispute, predicted_).empty() ? rows_of_both(dispute, side.rows) : Rows{}) {
            ++disputed[row];
        }
    }
    // A size is tried with each op, since it may be an exception of one.
    const std::size_t op = mining::fact_index("op");
    // An op that fails only now and then would hide among the others of a list, so each takes three probes.
    const bool lists_ops = is_inside && std::ranges::count(sides_, op, &Side::edge) > 0;
    std::optional<std::pair<double, Row>> best;
    for (const Row row : open) {
        double merit = 0.5 * disputed[row] + static_cast<double>(random.below(100)) / 1000;
        double worst_doubt = disputed[row];
        double hang_share = 0;
        for (std::size_t index = 0; const Code code : table.codes(row)) {
            const bool is_claimed = is_inside || index == side.edge || (index == op && side.is_size);
            const double tries = 1.0 + tried[code];
            const double at_first = index == op && lists_ops ? 1 : is_claimed ? kDoubtOfUnseen : 0;
            const double doubt =
                sought[code] >= kTellingMisses && !side.is_size ? 0 : (missed[code] + at_first) / tries;
            if (table.features()[index].is_form) {
                merit += doubt * doubt;
                worst_doubt = std::max(worst_doubt, doubt);
                hang_share = std::max(hang_share, hung[code] / tries);
                // A pass says most where the rest of the call is as the failures have it, with any op.
                merit -= !is_inside && index != op && code != table.codes(plainest_)[index] ? 0.02 : 0;
            } else {
                // Sizes are many, and weigh little where they were missed, or each probe would be a copy of the last.
                merit += doubt * doubt * (missed[code] > 0 ? 0.02 : 0.1);
            }
            merit += index++ == side.edge ? 2 * doubt * doubt : 0;
        }
        // A hang costs a whole timeout, so once there is a condition it is risked only for want of another vector.
        if (is_owed || (worst_doubt > kTolerableDoubt && hang_share < kTolerableDoubt &&
                        predicted_.size() < kPlentyOfPredictions)) {
            best = std::max(best, std::optional(std::pair(merit - (cause_ ? 4 * hang_share : 0), row)));
        }
    }
    return best ? std::optional(best->second) : std::nullopt;
}

std::optional<Row> Refutation::choose(Random& random) {
    const Rows hits = misses_and_hits(predicted_).second;
    const bool is_good = fits_well();
    const auto lacks_hits = [&](const Side& side) {
        return !is_good || rows_of_both(hits, side.rows).size() < kEnoughPredictions;
    };
    // Every other turn is the inside's, and the terms share the rest. It has all turns while the condition is too wide.
    // The whole outside comes only if those have no row.
    const std::size_t terms = sides_.size() - 2;
    std::optional<Row> row = is_too_wide() ? best_on(sides_[0], true, random) : std::nullopt;
    for (std::size_t tried = 0; !row && tried <= 2 * terms; ++tried, ++turn_) {
        const Side& side = sides_[turn_ % 2 == 0 || terms == 0 ? 0 : 1 + turn_ / 2 % terms];
        row = best_on(side, side.edge ? lacks_hits(sides_.back()) || lead_of(side) < kEnoughLead : lacks_hits(side),
                      random);
    }
    row = row ? row : best_on(sides_.back(), lacks_hits(sides_.back()), random);
    std::erase(untried_, row);
    return row;
}

void Refutation::learn(Row row) {
    predicted_ = rows_of_either(predicted_, {row});
    // Right predictions too can bring out a term that is missing.
    constexpr std::size_t kProbesBetweenFits = 8;
    if (!cause_ || misses_and_hits({row}).second.empty() ||
        (predicted_.size() % kProbesBetweenFits == 0 && is_too_wide())) {
        refit();
    }
}

std::optional<std::string> Refutation::evidence() const {
    const auto [misses, hits] = misses_and_hits(predicted_);
    const std::size_t failures = rows_of_both(hits, sides_[0].rows).size();
    const std::size_t passes = hits.size() - failures;
    const auto is_refuted = [&](const Side& side) { return side.edge && lead_of(side) < 0; };
    if (!fits_well() || std::ranges::any_of(sides_, is_refuted) || failures < kEnoughPredictions ||
        (passes < kEnoughPredictions && !cause_->conjunction.empty())) {
        return std::nullopt;
    }
    return fmt::format("it predicted {} failures and {} passes among new calls that were chosen to refute it{}",
                       failures, passes, misses.empty() ? "" : fmt::format(", and was wrong about {}", misses.size()));
}

}  // namespace sweep
