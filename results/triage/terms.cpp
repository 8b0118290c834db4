#include "results/triage/terms.h"

#include <bit>
#include <cmath>

namespace sweep::mining {
namespace {

// A value of a feature, and the rows that have it.
struct Tally {
    Code code;
    double number;
    RowCounts counts;
};

// Takes a term, with its cost beyond that of its feature, and the rows that it leaves.
using Offer = std::function<void(Term, const RowCounts&)>;

// The best set of any size is made of the texts that fail most often, or of all but those that fail least.
void offer_sets(std::vector<Tally> tallies, double all_texts, const Offer& offer) {
    constexpr std::size_t kMostTexts = 64;
    constexpr double kCostOfText = 0.7;
    std::ranges::stable_sort(tallies, std::greater{}, [](const Tally& tally) { return tally.counts.rate(); });
    for (const Tally& tally : tallies) {
        offer({.texts = {tally.code}, .cost = std::max(std::log(all_texts), kCostOfText)}, tally.counts);
    }
    for (int end = 0; end < 2; ++end, std::ranges::reverse(tallies)) {
        Term set{.cost = -kCostOfText};
        RowCounts counts;
        for (const Tally& tally : std::span(tallies).first(std::min(tallies.size(), kMostTexts))) {
            set.texts.push_back(tally.code);
            const auto size = static_cast<double>(set.texts.size());
            set.cost += std::log((all_texts - size + 1) / size) + kCostOfText;
            counts = counts + tally.counts;
            if (end == 1 || tally.counts.failing > 0) {
                offer(set, counts);
            }
        }
    }
}

// Of the whole numbers from `low` to `high`, the one with the most trailing zeros: hardware's limits are round.
std::uint64_t roundest(std::uint64_t low, std::uint64_t high) {
    while ((high & (high - 1)) >= low && high != 0) {
        high &= high - 1;
    }
    return high;
}

void offer_values_and_bounds(const std::vector<Tally>& tallies, bool is_whole, const Offer& offer) {
    constexpr double kFewOfAnything = 16;
    const double choice = std::log(std::max<double>(2, tallies.size()));
    RowCounts below;
    for (std::size_t next = 1; const auto& [code, number, counts] : tallies) {
        // Any other size, such as a row of 328 bytes, names one tensor and no cause.
        if (number <= kFewOfAnything || std::exp2(std::ilogb(number)) == number) {
            offer({.test = Test::kEqual, .number = number, .cost = choice + 2}, counts);
        }
        if (next == tallies.size()) {
            break;
        }
        const double above = tallies[next++].number;
        Term bound{.test = Test::kAtMost, .number = number, .cost = is_whole && number <= 1 ? 1 : choice + 1.5};
        if (is_whole && number > 1) {
            const std::uint64_t round = roundest(std::llround(number), std::llround(above));
            bound.number = static_cast<double>(round);
            bound.test = bound.number == above ? Test::kBelow : Test::kAtMost;
            bound.cost = std::has_single_bit(round) ? std::min(bound.cost, 3.0) : bound.cost;
        }
        offer(bound, below = below + counts);
    }
}

void offer_divisors(const std::vector<Tally>& tallies, const Offer& offer) {
    // By their cost. A tile's side, a face and a whole tile are the likeliest.
    static const std::map<double, std::vector<double>> kDivisors{
        {1.9, {32}},     {2, {16}}, {2.4, {2, 1024}}, {3, {4, 8, 64}}, {3.6, {3, 128, 256}}, {4.5, {5, 7, 512, 2048}},
        {5, {6, 48, 96}}};
    for (const auto& [cost, divisors] : kDivisors) {
        for (const double divisor : divisors) {
            RowCounts multiples;
            for (const Tally& tally : tallies) {
                multiples = passes(tally.number, Test::kMultipleOf, divisor) ? multiples + tally.counts : multiples;
            }
            offer({.test = Test::kMultipleOf, .number = divisor, .cost = cost}, multiples);
        }
    }
}

// Where the twin fails too, it does so with no shards. Where it does not, the op's arithmetic is sound, and a scalar's
// value could only stand in for the ops that happen to have it.
bool may_be_cause(const Feature& feature, std::optional<Blame> blame) {
    return std::isfinite(feature.cost) &&
           !(blame == Blame::kPlacement ? feature.type == FactType::kReal : blame && feature.needs_shards);
}

}  // namespace

void for_each_term(const FactTable& table, const Examples& examples,
                   const std::function<void(const Term&, const RowCounts&)>& take) {
    const std::vector<std::uint32_t> failing = table.count_codes(examples.failing);
    const std::vector<std::uint32_t> passing = table.count_codes(examples.passing);
    const std::vector<std::uint32_t> others = table.count_codes(examples.others);
    for (std::size_t index = 0; index < table.features().size(); ++index) {
        const Feature& feature = table.features()[index];
        std::vector<Tally> tallies;
        RowCounts not_null;
        for (const auto& [value, code] : feature.codes) {
            const RowCounts counts{1.0 * failing[code], 1.0 * passing[code], 1.0 * others[code]};
            if (counts.total() > 0 && value != FactValue{} && may_be_cause(feature, examples.blame)) {
                tallies.push_back({code, number_in(value).value_or(0), counts});
                not_null = not_null + counts;
            }
        }
        const Offer with_negation = [&](Term term, const RowCounts& counts) {
            term.feature = index;
            term.cost += feature.cost;
            for (const RowCounts& left : {counts, not_null - counts}) {
                if (left.failing > 0 && left.total() < examples.counts().total()) {
                    take(term, left);
                }
                term.negated = true;
                term.cost += term.test == Test::kAmong ? 0.5 : 0.01;
            }
        };
        if (feature.type == FactType::kText) {
            offer_sets(tallies, static_cast<double>(feature.codes.size()), with_negation);
        } else if (feature.type == FactType::kFlag && !tallies.empty()) {
            with_negation({.test = Test::kEqual, .number = 1, .cost = std::log(2)},
                          tallies.back().number == 1 ? tallies.back().counts : RowCounts{});
        } else {
            offer_values_and_bounds(tallies, feature.type == FactType::kCount, with_negation);
        }
        if (feature.type == FactType::kCount) {
            offer_divisors(tallies, with_negation);
        }
    }
}

}  // namespace sweep::mining
