#include "harness/investigate/refutation.h"

#include <fmt/format.h>

#include <cmath>
#include <set>

namespace sweep {
namespace {

using mining::Cause, mining::Code, mining::FactTable, mining::Row, mining::Rows;
using mining::rows_of_both, mining::rows_of_either, mining::rows_without;

// The right predictions that confirm a condition, on each side of it.
constexpr std::size_t kEnoughPredictions = 12;
// Past this many, a doubt that is left holds up no confirmation.
constexpr std::size_t kPlentyOfPredictions = 60;

// Names and flags pick a code path in the runtime. Counts seldom do.
bool is_form(const FactTable& table, std::size_t index) {
    const mining::Feature& feature = table.features()[index];
    return index < vector_facts().size() && std::isfinite(feature.cost) &&
           (feature.type == FactType::kText || feature.type == FactType::kFlag);
}

}  // namespace

Refutation::Refutation(const mining::Observations& seen, Row origin, Row plainest, Rows untried)
    : seen_(seen), origin_(origin), plainest_(plainest), untried_(std::move(untried)) {
    refit();
}

void Refutation::refit() {
    const FactTable& table = seen_.table;
    const auto condition = [&] { return cause_ ? to_sql(table, cause_->conjunction) : ""; };
    const std::string before = condition();
    const std::vector<Cause> causes = find_causes(seen_);
    const auto own = std::ranges::find_if(
        causes, [&](const Cause& one) { return std::ranges::binary_search(one.members, origin_); });
    cause_ = own == causes.end() ? std::nullopt : std::optional(*own);
    predicted_.resize(condition() == before ? predicted_.size() : 0);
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
            rows_of_either(foreign_, rows_of_either(other.members, is_apart ? other.meeting(table, untried_) : Rows{}));
    }
    const Rows inside = cause_ ? mine.meeting(table, all) : Rows{};
    sides_ = {{inside}};
    for (std::size_t term = 0; term < mine.conjunction.size(); ++term) {
        sides_.push_back({rows_without(rows_meeting(table, without_term(mine.conjunction, term), all), inside),
                          mine.conjunction[term].feature});
    }
    sides_.push_back({rows_without(all, inside)});
    disputes_.clear();
    for (const mining::Conjunction& rival : mine.rivals) {
        const Rows theirs = rows_meeting(table, rival, all);
        disputes_.push_back(rows_of_either(rows_without(inside, theirs), rows_without(theirs, inside)));
    }
}

std::pair<Rows, Rows> Refutation::misses_and_hits(const Rows& rows) const {
    const std::optional<Blame> blame = seen_.failures.at(origin_).result.blame;
    std::set<Symptom> symptoms;
    for (const Row member : cause_ ? cause_->members : Rows{origin_}) {
        symptoms.insert(seen_.failures.at(member).symptom);
    }
    const Rows spared = rows_of_both(rows, seen_.spared_by(blame));
    const Rows struck = seen_.failures_among(rows_without(rows, foreign_), [&](const Failure& one) {
        return twin_fails_too(one.result.blame) == twin_fails_too(blame);
    });
    // A failure outside the condition is a miss only if it looks like one of the cause's.
    const Rows missed = seen_.failures_among(rows_without(struck, sides_[0].rows), [&](const Failure& one) {
        return std::ranges::any_of(symptoms, [&](const Symptom& own) { return same_symptom(own, one.symptom); });
    });
    return {rows_of_either(rows_of_both(spared, sides_[0].rows), missed),
            rows_of_either(rows_without(spared, sides_[0].rows), rows_of_both(struck, sides_[0].rows))};
}

bool Refutation::fits_well() const {
    return cause_ && std::ranges::all_of(std::array{predicted_, rows_of_both(sides_[0].rows, seen_.judged)},
                                         [&](const Rows& rows) {
                                             return mining::is_rare(misses_and_hits(rows).first.size(), rows.size());
                                         });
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
    const auto [misses, hits] = misses_and_hits(rows_of_both(side.rows, seen_.judged));
    const auto missed = table.count_codes(misses);
    const auto hit = table.count_codes(hits);
    const auto hung = table.count_codes(
        seen_.failures_among(side.rows, [](const Failure& one) { return one.result.status == Status::kTimeout; }));
    std::vector<int> disputed(side.rows.empty() ? 0 : side.rows.back() + 1);
    for (const Rows& dispute : disputes_) {
        for (const Row row : rows_of_both(dispute, predicted_).empty() ? rows_of_both(dispute, side.rows) : Rows{}) {
            ++disputed[row];
        }
    }
    std::optional<std::pair<double, Row>> best;
    for (const Row row : rows_without(rows_of_both(side.rows, untried_), foreign_)) {
        double merit = 0.5 * disputed[row] + static_cast<double>(random.below(100)) / 1000;
        double worst_doubt = disputed[row];
        double hang_share = 0;
        for (std::size_t index = 0; const Code code : table.codes(row)) {
            const double tries = 1.0 + missed[code] + hit[code];
            const double doubt = missed[code] >= kTellingMisses
                                     ? 0
                                     : (missed[code] + (is_inside || index == side.edge ? kDoubtOfUnseen : 0)) / tries;
            if (is_form(table, index)) {
                merit += doubt * doubt;
                worst_doubt = std::max(worst_doubt, doubt);
                hang_share = std::max(hang_share, hung[code] / tries);
                // A pass says most where the rest of the call is as the failures have it.
                merit -= !is_inside && code != table.codes(plainest_)[index] ? 0.02 : 0;
            } else {
                // Sizes are many, and weigh little where they were missed, or each probe would be a copy of the last.
                merit += doubt * doubt * (missed[code] > 0 ? 0.02 : 0.1);
            }
            merit += index++ == side.edge ? 2 * doubt * doubt : 0;
        }
        // A hang costs a whole timeout, so it is risked only for want of another vector.
        if (is_owed || (worst_doubt > kTolerableDoubt && hang_share < kTolerableDoubt &&
                        predicted_.size() < kPlentyOfPredictions)) {
            best = std::max(best, std::optional(std::pair(merit - 4 * hang_share, row)));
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
    // Every other turn is the inside's. The whole outside is left for when no side of a term has a vector.
    for (std::size_t tried = 0; tried <= 2 * sides_.size(); ++tried) {
        const std::size_t terms = sides_.size() - 2;
        const std::size_t side = tried == 2 * sides_.size()       ? terms + 1
                                 : turn_++ % 2 == 0 || terms == 0 ? 0
                                                                  : 1 + turn_ / 2 % terms;
        if (const std::optional<Row> row =
                best_on(sides_[side], lacks_hits(side == 0 ? sides_[0] : sides_.back()), random)) {
            std::erase(untried_, *row);
            return row;
        }
    }
    return std::nullopt;
}

void Refutation::learn(Row row) {
    predicted_ = rows_of_either(predicted_, {row});
    if (!cause_ || misses_and_hits({row}).second.empty()) {
        refit();
    }
}

std::optional<std::string> Refutation::evidence() const {
    const auto [misses, hits] = misses_and_hits(predicted_);
    const std::size_t failures = rows_of_both(hits, sides_[0].rows).size();
    const std::size_t passes = hits.size() - failures;
    if (!fits_well() || failures < kEnoughPredictions ||
        (passes < kEnoughPredictions && !cause_->conjunction.empty())) {
        return std::nullopt;
    }
    return fmt::format("it predicted {} failures and {} passes among new calls that were chosen to refute it{}",
                       failures, passes, misses.empty() ? "" : fmt::format(", and was wrong about {}", misses.size()));
}

}  // namespace sweep
