#include "results/triage/confirmation.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "results/reports/rates.h"
#include "results/triage/blamed_causes.h"
#include "results/triage/cover.h"
#include "shard_spec/names.h"

namespace sweep::mining {
namespace {

constexpr std::uint64_t kFolds = 3;

class HoldOut {
public:
    HoldOut(const FactTable& table, const Observations& observations, const Cause& cause)
        : table_(table), failures_(observations.failures()), likenesses_(observations.likenesses()), cause_(cause) {
        for (const Row row : cause.members) {
            ++looks_[look_of(failures_.at(row).signature)];
        }
        strays_ = cause.strays;
        std::erase_if(strays_, [&](Row row) { return !looks_.contains(look_of(failures_.at(row).signature)); });
    }

    std::string doubt(const std::vector<Cause>& causes) const {
        const Rows passes_inside = rows_meeting(table_, cause_, cause_.passing);
        if (passes_inside.size() * kRowsForEachMiss > cause_.members.size()) {
            return fmt::format("it also holds for {} that did not fail so", with_commas(std::ssize(passes_inside)));
        }
        if (std::ssize(shapes_of(cause_.members)) < kEnoughPredictions) {
            return "too few different shapes meet it";
        }
        if (std::ssize(shapes_of(rows_without(cause_.passing, passes_inside))) < kEnoughPredictions) {
            return "too few different shapes ran outside it";
        }
        if (strays_.size() * kRowsForEachMiss > cause_.members.size() && !strays_are_noise()) {
            return fmt::format("{} failures that look the same lie outside it", with_commas(std::ssize(strays_)));
        }
        const auto is_sibling = [&](const Cause& other) {
            const Failure& first = failures_.at(other.members[0]);
            const auto alike = looks_.find(look_of(first.signature));
            return &other != &cause_ && alike != looks_.end() && alike->second * 2 > cause_.members.size() &&
                   cause_.source == Cause::Source::kSearch && other.source != Cause::Source::kBlame &&
                   first.blame == failures_.at(cause_.members[0]).blame && share_a_fact(table_, cause_, other);
        };
        if (std::ranges::any_of(causes, is_sibling)) {
            return "it may be one piece of a cause that another finding shares";
        }
        return flaw_of(table_, cause_.rules);
    }

    // A row is predicted if the condition is right about it, and so is the one that was fitted without its shape.
    Confirmation predict() const {
        constexpr std::int64_t kPlenty = 3 * kEnoughPredictions;
        const Examples all{rows_of_either(cause_.members, strays_), cause_.passing};
        Examples predicted;
        std::size_t misses = 0;
        const auto fewest_shapes = [&] {
            return std::min(std::ssize(shapes_of(predicted.failing)), std::ssize(shapes_of(predicted.passing)));
        };
        for (std::uint64_t fold = 0; fold < kFolds && fewest_shapes() < kPlenty; ++fold) {
            const Examples hidden{fold_of(all.failing, fold), fold_of(all.passing, fold)};
            const Cause refitted{
                cover(table_, {rows_without(all.failing, hidden.failing), rows_without(all.passing, hidden.passing)})};
            const Rows members = rows_of_both(hidden.failing, cause_.members);
            const Rows foreseen = rows_meeting(table_, refitted, members);
            const Rows accused = rows_meeting(table_, refitted, hidden.passing);
            const Rows cleared =
                rows_without(hidden.passing, rows_of_either(accused, rows_meeting(table_, cause_, hidden.passing)));
            predicted = {rows_of_either(predicted.failing, foreseen), rows_of_either(predicted.passing, cleared)};
            misses += members.size() - foreseen.size() + hidden.passing.size() - cleared.size();
        }
        if (fewest_shapes() < kEnoughPredictions || misses * kRowsForEachMiss > predicted.failing.size()) {
            return {false, "a search on part of the run does not predict the rest"};
        }
        return {true,
                fmt::format("it predicted {} failures and {} passes that were hidden from the search",
                            with_commas(std::ssize(predicted.failing)), with_commas(std::ssize(predicted.passing)))};
    }

private:
    std::set<std::uint64_t> shapes_of(const Rows& rows) const {
        std::set<std::uint64_t> shapes;
        for (const Row row : rows) {
            shapes.insert(likenesses_[row].shape);
        }
        return shapes;
    }

    Rows fold_of(Rows rows, std::uint64_t fold) const {
        std::erase_if(rows, [&](Row row) { return likenesses_[row].shape % kFolds != fold; });
        return rows;
    }

    // Noise is rare, and spares a tensor's other vectors. The rest of a cause that the condition misses does not.
    bool strays_are_noise() const {
        constexpr double kMostRate = 0.05;
        constexpr double kMostRateAmongKin = 0.15;
        std::unordered_map<std::uint64_t, RowCounts> by_tensor;
        for (const Row row : strays_) {
            ++by_tensor[likenesses_[row].tensor].failing;
        }
        for (const Row row : cause_.passing) {
            ++by_tensor[likenesses_[row].tensor].passing;
        }
        RowCounts kin;
        for (const Row row : strays_) {
            const RowCounts others = by_tensor[likenesses_[row].tensor] - RowCounts{1, 0};
            kin = kin + (others.total() > 0 ? RowCounts{others.rate(), 1 - others.rate()} : RowCounts{});
        }
        return count_of({strays_, cause_.passing}).rate() <= kMostRate && kin.rate() <= kMostRateAmongKin &&
               kin.total() * 2 >= count_of({strays_}).failing;
    }

    const FactTable& table_;
    const std::map<Row, Failure>& failures_;
    const std::vector<Likeness>& likenesses_;
    const Cause& cause_;
    std::map<Signature, std::size_t> looks_;
    // Those that look like a member.
    Rows strays_;
};

}  // namespace

std::string flaw_of(const FactTable& table, const std::vector<Rule>& rules) {
    // Up to here a count can matter by itself: one core, or rank 3.
    constexpr double kLargestTellingCount = 4;
    for (const Rule& rule : rules) {
        for (const Term& term : rule.terms) {
            const Feature& feature = table.features()[term.feature];
            if (feature.kind == Feature::Kind::kFact && feature.fact->type == FactType::kCount &&
                term.test == Term::Test::kAmong && !term.negated && feature.size() > kLargestTellingCount * 2 &&
                feature.numbers[term.values.at(0)] > kLargestTellingCount) {
                return "it names one size, which may only be an example";
            }
        }
    }
    return {};
}

Confirmation confirm_by_holding_out(const FactTable& table, const Observations& observations, const Cause& cause,
                                    const std::vector<Cause>& causes) {
    if (cause.source == Cause::Source::kGuess) {
        return {false, "so few vectors could fit it by chance"};
    }
    const auto is_measured = [&](Row row) { return tries_values(observations.failures().at(row).stimulus); };
    if (cause.source == Cause::Source::kBlame && std::ranges::all_of(cause.members, is_measured)) {
        return {false, "the failures are measured, but the condition only lists where they were seen"};
    }
    const HoldOut hold_out(table, observations, cause);
    const std::string doubt = hold_out.doubt(causes);
    return doubt.empty() ? hold_out.predict() : Confirmation{false, doubt};
}

}  // namespace sweep::mining
