#include "results/triage/terms.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace sweep::mining {
namespace {

struct Present {
    std::size_t value;
    RowCounts counts;
};

double log_choose(double all, double chosen) {
    double sum = 0;
    for (int index = 0; index < chosen; ++index) {
        sum += std::log((all - index) / (index + 1));
    }
    return sum;
}

// Of the whole numbers from `low` to `high`, the one with the most trailing zeros: hardware's limits are round.
std::uint64_t roundest(std::uint64_t low, std::uint64_t high) {
    while ((high & (high - 1)) >= low && high != 0) {
        high &= high - 1;
    }
    return high;
}

// Where the twin fails too, it does so with no shards. Where it does not, the op's arithmetic is sound, and a scalar's
// value could only stand in for the ops that happen to have it.
bool may_be_cause(const Feature& feature, std::optional<Blame> blame) {
    const bool is_ruled_out =
        blame == Blame::kPlacement ? feature.fact->type == FactType::kReal : blame && feature.needs_shards();
    return std::isfinite(feature.cost) && !is_ruled_out;
}

// The terms of one feature.
class TermLister {
public:
    TermLister(const Feature& feature, std::size_t index, std::vector<Present> present, RowCounts all,
               const std::function<void(const Term&, const RowCounts&)>& take)
        : feature_(feature), present_(std::move(present)), all_(all), take_(take), term_{.feature = index} {
        for (const Present& entry : present_) {
            not_null_ = not_null_ + entry.counts;
        }
    }

    void list() {
        const FactType type = feature_.fact->type;
        if (type == FactType::kText) {
            list_sets();
            return;
        }
        const bool is_quantity = feature_.kind == Feature::Kind::kFact && type != FactType::kFlag;
        list_values(is_quantity);
        if (is_quantity) {
            list_bounds(type == FactType::kCount);
        }
        if (is_quantity && type == FactType::kCount) {
            list_divisors();
        }
    }

private:
    // `counts` is what passes the test, negated or not.
    void offer(bool negated, const RowCounts& counts, double cost) {
        if (counts.failing > 0 && counts.total() < all_.total()) {
            term_.negated = negated;
            term_.cost = feature_.cost + cost;
            take_(term_, counts);
        }
    }

    void offer_both_sides(const RowCounts& counts, double cost) {
        offer(false, counts, cost);
        offer(true, not_null_ - counts, cost + kTieBreak);
    }

    double choice_cost() const { return std::log(static_cast<double>(std::max<std::size_t>(2, present_.size()))); }

    void list_values(bool is_quantity) {
        term_.test = Term::Test::kAmong;
        for (const auto& [value, counts] : present_) {
            // Any other size, such as a row of 328 bytes, names one tensor and no cause.
            const double number = feature_.numbers[value];
            if (!is_quantity || number <= kFewOfAnything || std::exp2(std::ilogb(number)) == number) {
                term_.values.assign(1, value);
                offer_both_sides(counts, choice_cost() + (is_quantity ? 2 : 0));
            }
        }
        term_.values.clear();
    }

    // The best set of any size is made of the values that fail most often.
    void list_sets() {
        std::ranges::stable_sort(present_, std::greater{}, [](const Present& entry) { return entry.counts.rate(); });
        term_.test = Term::Test::kAmong;
        const auto offer_set = [&](std::span<const Present> set, bool negated) {
            RowCounts counts;
            term_.values.clear();
            for (const Present& entry : set) {
                term_.values.push_back(entry.value);
                counts = counts + entry.counts;
            }
            std::ranges::sort(term_.values);
            const auto size = static_cast<double>(set.size());
            const double cost = log_choose(static_cast<double>(feature_.size()), size) + 0.7 * (size - 1);
            offer(negated, negated ? not_null_ - counts : counts, std::max(cost, 0.7) + (negated ? 0.5 : 0));
        };
        const std::span<const Present> all(present_);
        for (std::size_t size = 1; size <= all.size(); ++size) {
            offer_set(all.subspan(size - 1, 1), false);
            offer_set(all.subspan(size - 1, 1), true);
            if (size > 1 && size <= kMostNames) {
                offer_set(all.first(size), false);
                offer_set(all.last(size), true);
            }
        }
    }

    void list_bounds(bool is_whole) {
        RowCounts below;
        for (std::size_t at = 0; at + 1 < present_.size(); ++at) {
            below = below + present_[at].counts;
            const double low = feature_.numbers[present_[at].value];
            const double high = feature_.numbers[present_[at + 1].value];
            double cost = choice_cost() + 1.5;
            term_.number = low;
            if (is_whole && (low == 0 || low == 1)) {
                cost = 1;
            } else if (is_whole && low > 0) {
                const std::uint64_t round = roundest(static_cast<std::uint64_t>(low), static_cast<std::uint64_t>(high));
                term_.number = static_cast<double>(round);
                cost = std::has_single_bit(round) ? std::min(cost, 3.0) : cost;
            }
            term_.test = term_.number == high ? Term::Test::kBelow : Term::Test::kAtMost;
            offer_both_sides(below, cost);
        }
    }

    void list_divisors() {
        // A face, a tile's side and a whole tile come first.
        static constexpr auto kDivisors = std::to_array<std::pair<int, double>>({{16, 2.0},
                                                                                 {32, 1.9},
                                                                                 {1024, 2.5},
                                                                                 {2, 2.4},
                                                                                 {4, 3.0},
                                                                                 {8, 3.0},
                                                                                 {64, 3.0},
                                                                                 {128, 3.5},
                                                                                 {256, 3.8},
                                                                                 {512, 4.0},
                                                                                 {2048, 4.5},
                                                                                 {3, 3.5},
                                                                                 {5, 4.5},
                                                                                 {6, 5.0},
                                                                                 {7, 4.5},
                                                                                 {48, 5.0},
                                                                                 {96, 5.0}});
        term_.test = Term::Test::kMultipleOf;
        for (const auto& [divisor, cost] : kDivisors) {
            RowCounts multiples;
            for (const auto& [value, counts] : present_) {
                if (static_cast<std::int64_t>(feature_.numbers[value]) % divisor == 0) {
                    multiples = multiples + counts;
                }
            }
            term_.number = divisor;
            offer_both_sides(multiples, cost);
        }
    }

    static constexpr double kTieBreak = 0.01;
    static constexpr double kFewOfAnything = 16;
    static constexpr std::size_t kMostNames = 64;

    const Feature& feature_;
    std::vector<Present> present_;
    RowCounts all_;
    RowCounts not_null_;
    const std::function<void(const Term&, const RowCounts&)>& take_;
    Term term_;
};

}  // namespace

Examples examples_meeting(const FactTable& table, const Conjunction& conjunction, const Examples& examples) {
    return {rows_meeting(table, conjunction, examples.failing), rows_meeting(table, conjunction, examples.passing),
            examples.blame};
}

void for_each_term(const FactTable& table, const Examples& examples,
                   const std::function<void(const Term&, const RowCounts&)>& take) {
    const std::vector<std::uint32_t> failing = table.count_codes(examples.failing);
    const std::vector<std::uint32_t> passing = table.count_codes(examples.passing);
    for (std::size_t index = 0; index < table.features().size(); ++index) {
        const Feature& feature = table.features()[index];
        if (!may_be_cause(feature, examples.blame)) {
            continue;
        }
        std::vector<Present> present;
        for (std::size_t value = 0; value < feature.size(); ++value) {
            const Code code = feature.code_of(value);
            if (failing[code] + passing[code] != 0) {
                present.push_back({value, {static_cast<double>(failing[code]), static_cast<double>(passing[code])}});
            }
        }
        TermLister(feature, index, std::move(present), count_of(examples), take).list();
    }
}

}  // namespace sweep::mining
