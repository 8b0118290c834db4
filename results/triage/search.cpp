#include "results/triage/search.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

namespace sweep::mining {
namespace {

constexpr double kWorthless = -std::numeric_limits<double>::infinity();
constexpr double kLeastWorth = 4;
constexpr double kFewestFailures = 3;
constexpr std::size_t kMostTerms = 5;

// Judges what a rule holds for against all the examples.
class Scale {
public:
    // `weights` is how many rows each example stands for.
    Scale(const RowCounts& all, Purity purity, const RowCounts& weights = {1, 1})
        : weights_(weights), all_(weigh(all)), whole_(entropy_of(all_)), purity_(purity) {}

    // As an explanation: where it holds, vectors fail always or nearly always.
    double saving(const RowCounts& counts) const {
        const RowCounts inside = weigh(counts);
        const bool strict = purity_ == Purity::kStrict;
        if (counts.failing < kFewestFailures || inside.rate() < (strict ? 0.97 : 0.6) || inside.rate() <= all_.rate()) {
            return kWorthless;
        }
        const double pass_rate = std::clamp(1 - inside.rate(), 1e-9, strict ? 0.002 : 0.1);
        const double exceptions = inside.passing > 0 ? 1 - inside.passing * std::log(pass_rate) : 0;
        return whole_ - entropy_of(all_ - inside) + inside.failing * std::log1p(-pass_rate) - exceptions;
    }

    // As a step toward one: where it holds, vectors fail more often.
    double promise(const RowCounts& counts) const {
        const RowCounts inside = weigh(counts);
        return inside.rate() > all_.rate() ? whole_ - entropy_of(inside) - entropy_of(all_ - inside) : kWorthless;
    }

private:
    RowCounts weigh(const RowCounts& counts) const {
        return {counts.failing * weights_.failing, counts.passing * weights_.passing};
    }

    RowCounts weights_;
    RowCounts all_;
    double whole_;
    Purity purity_;
};

struct Candidate {
    Rule rule{};
    RowCounts counts{};
    double score = kWorthless;
};

// For each feature, `rule` with the term that scores best.
class Extensions {
public:
    Extensions(const FactTable& table, const Rule& rule) : rule_(rule), best_(table.features().size()) {}

    void offer(const Term& term, const RowCounts& counts, double saving) {
        Best& best = best_[term.feature];
        if (saving - term.cost > best.score) {
            best = {term, counts, saving - term.cost};
        }
    }

    void append_to(std::vector<Candidate>& candidates) const {
        for (const Best& best : best_) {
            if (best.score > kWorthless) {
                candidates.push_back({rule_.with(best.term), best.counts, best.score - rule_.cost()});
            }
        }
    }

private:
    struct Best {
        Term term{};
        RowCounts counts{};
        double score = kWorthless;
    };

    const Rule& rule_;
    std::vector<Best> best_;
};

// Equal counts nearly always mean the same rows under another name, which would crowd the beam.
void keep_best(std::vector<Candidate>& candidates, std::size_t most) {
    std::ranges::stable_sort(candidates, std::greater{}, &Candidate::score);
    std::set<std::pair<double, double>> seen;
    std::erase_if(candidates, [&](const Candidate& candidate) {
        return seen.size() >= most || !seen.emplace(candidate.counts.failing, candidate.counts.passing).second;
    });
}

// The best rule of each length.
std::vector<Rule> beam_search(const FactTable& table, const Examples& examples, const Scale& scale) {
    constexpr std::size_t kPromisingKept = 12;
    constexpr std::size_t kWholeKept = 4;
    constexpr std::size_t kManyFailures = 100;
    std::vector<Candidate> beam{{{}, count_of(examples)}};
    std::vector<Rule> found;
    double best_score = 0;
    for (std::size_t length = 1; length <= kMostTerms; ++length) {
        std::vector<Candidate> promising;
        std::vector<Candidate> whole;
        for (const Candidate& parent : beam) {
            const double at_best = scale.saving({parent.counts.failing, 0}) - parent.rule.cost();
            if (parent.counts.passing == 0 || at_best < best_score) {
                continue;
            }
            Extensions by_promise(table, parent.rule);
            Extensions by_saving(table, parent.rule);
            for_each_term(table, examples_meeting(table, parent.rule, examples),
                          [&](const Term& term, const RowCounts& counts) {
                              by_promise.offer(term, counts, scale.promise(counts));
                              by_saving.offer(term, counts, scale.saving(counts));
                          });
            by_promise.append_to(promising);
            by_saving.append_to(whole);
        }
        keep_best(promising, kPromisingKept);
        keep_best(whole, kWholeKept);
        if (!whole.empty() && whole[0].score > best_score) {
            best_score = whole[0].score;
            found.push_back(whole[0].rule);
        }
        // Among many failures, a cause shows by its second term. Most searches of noise end here.
        if (length == 2 && examples.failing.size() >= kManyFailures && (promising.empty() || promising[0].score < 0)) {
            break;
        }
        beam = std::move(promising);
        beam.insert(beam.end(), whole.begin(), whole.end());
    }
    return found;
}

Candidate assess(const FactTable& table, const Rule& rule, const Examples& examples, const Scale& scale) {
    const RowCounts counts = count_of(examples_meeting(table, rule, examples));
    return {rule, counts, scale.saving(counts) - rule.cost()};
}

// The rules that one dropped, replaced or added term makes of `rule`, best first.
std::vector<Candidate> neighbours_of(const FactTable& table, const Rule& rule, const Examples& examples,
                                     const Scale& scale, bool may_grow) {
    std::vector<Candidate> neighbours;
    for (std::size_t term = 0; term < rule.terms.size() + (may_grow ? 1 : 0); ++term) {
        const Rule base = term < rule.terms.size() ? rule.without(term) : rule;
        const Examples inside = examples_meeting(table, base, examples);
        neighbours.push_back({base, count_of(inside), scale.saving(count_of(inside)) - base.cost()});
        Extensions extensions(table, base);
        for_each_term(table, inside, [&](const Term& next, const RowCounts& counts) {
            extensions.offer(next, counts, scale.saving(counts));
        });
        extensions.append_to(neighbours);
    }
    std::ranges::stable_sort(neighbours, std::greater{}, &Candidate::score);
    return neighbours;
}

// The beam fixes each term before it knows the next, and may have seen only a sample.
Candidate polish(const FactTable& table, Candidate best, const Examples& examples, const Scale& scale) {
    constexpr int kMostSteps = 8;
    for (int step = 0; step < kMostSteps; ++step) {
        const auto neighbours = neighbours_of(table, best.rule, examples, scale, best.rule.terms.size() < kMostTerms);
        if (neighbours[0].score <= best.score + 1e-6) {
            break;
        }
        best = neighbours[0];
    }
    return best;
}

// A scrambled choice, since a stride could fall in step with the order of the suite.
Rows sample_of(const Rows& rows, std::size_t most) {
    Rows sample = rows;
    if (rows.size() > most) {
        const double kept_below = 0x1p32 * static_cast<double>(most) / static_cast<double>(rows.size());
        std::erase_if(sample, [&](std::uint64_t row) {
            const std::uint64_t mixed = (row + 1) * 0x9E3779B97F4A7C15U;
            return static_cast<double>((mixed ^ mixed >> 29U) * 0xBF58476D1CE4E5B9U >> 32U) >= kept_below;
        });
    }
    return sample;
}

}  // namespace

double entropy_of(const RowCounts& counts) {
    if (counts.failing < 1e-6 || counts.passing < 1e-6) {
        return 0;
    }
    return -counts.failing * std::log(counts.rate()) - counts.passing * std::log(1 - counts.rate());
}

double worth_of(const FactTable& table, const Rule& rule, const Examples& examples, Purity purity) {
    return assess(table, rule, examples, Scale(count_of(examples), purity)).score;
}

std::optional<Rule> find_rule(const FactTable& table, const Examples& examples, Purity purity) {
    constexpr std::size_t kSampleSize = 6000;
    const RowCounts all = count_of(examples);
    if (all.failing < kFewestFailures) {
        return std::nullopt;
    }
    const Examples sample{sample_of(examples.failing, kSampleSize / 2), sample_of(examples.passing, kSampleSize)};
    const RowCounts sampled = count_of(sample);
    const RowCounts weights{all.failing / sampled.failing, all.passing / std::max(1.0, sampled.passing)};
    const Scale scale(all, purity);
    const std::vector<Rule> rules = beam_search(table, sample, Scale(sampled, purity, weights));
    Candidate best;
    for (const Rule& rule : rules) {
        if (Candidate candidate = assess(table, rule, examples, scale); candidate.score >= best.score) {
            best = std::move(candidate);
        }
    }
    if (!rules.empty()) {
        best = polish(table, best, examples, scale);
    }
    if (best.score >= kLeastWorth) {
        return best.rule;
    }
    return all.rate() >= 0.95 ? std::optional(Rule{}) : std::nullopt;
}

std::optional<Rule> guess_rule(const FactTable& table, const Examples& examples, bool one_cause) {
    constexpr double kMostRows = 2000;
    constexpr double kMostLenientRows = 100;
    constexpr double kLenientCost = 22;
    constexpr double kMostShortfall = 3;
    constexpr double kExceptionCost = 5;
    constexpr double kLeastDivisor = 16;
    const RowCounts all = count_of(examples);
    if (all.failing < 2 || all.total() > kMostRows) {
        return std::nullopt;
    }
    // Two failures afford two of the cheapest terms.
    double bound = std::min(6.5 + 2 * all.failing, entropy_of(all) + kMostShortfall);
    const bool lenient = one_cause && all.total() <= kMostLenientRows;
    bound = lenient ? std::max(bound, kLenientCost) : bound;
    const double most_exceptions = lenient ? all.failing : all.failing / 4;
    std::optional<Rule> best;
    std::vector<Rule> starts;
    const auto extend = [&](const Rule& start) {
        for_each_term(table, examples_meeting(table, start, examples), [&](const Term& term, const RowCounts& counts) {
            // Among a few vectors, some count is nearly always odd or even by chance.
            if (counts.failing < all.failing || (term.test == Term::Test::kMultipleOf && term.number < kLeastDivisor)) {
                return;
            }
            const double cost = start.cost() + term.cost + kExceptionCost * counts.passing;
            if (cost < bound && counts.passing <= most_exceptions) {
                best = start.with(term);
                bound = cost;
            }
            if (start.terms.empty() && counts.passing > 0 && 2 * term.cost < bound) {
                starts.push_back(start.with(term));
            }
        });
    };
    extend({});
    std::ranges::for_each(starts, extend);
    return best;
}

Rule pruned(const FactTable& table, Rule rule, const Examples& examples) {
    constexpr double kFew = 0.02;
    const RowCounts whole = count_of(examples_meeting(table, rule, examples));
    for (std::size_t term = rule.terms.size(); term-- > 0;) {
        const RowCounts gained = count_of(examples_meeting(table, rule.without(term), examples)) - whole;
        const bool is_size = table.features()[rule.terms[term].feature].fact->type == FactType::kCount;
        const bool inexact = rule.terms.size() > 1 && (gained.failing > 0 || whole.passing > 0);
        if (gained.passing <= kFew * whole.failing && (inexact || is_size)) {
            rule = rule.without(term);
        }
    }
    return rule;
}

std::optional<Rule> one_rule_for(const FactTable& table, const std::vector<Rule>& rules, const Examples& examples) {
    constexpr double kLeastFit = 0.96;
    constexpr double kFitPerNat = 0.002;
    std::optional<Rule> best;
    double best_score = 0;
    for (const Rule& rule : rules) {
        for (unsigned kept = 1; kept < 1U << rule.terms.size(); ++kept) {
            Rule part;
            for (std::size_t term = 0; term < rule.terms.size(); ++term) {
                part = (kept >> term & 1U) != 0 ? part.with(rule.terms[term]) : part;
            }
            const RowCounts inside = count_of(examples_meeting(table, part, examples));
            const double fit = std::min(inside.rate(), inside.failing / count_of(examples).failing);
            if (fit >= kLeastFit && fit - kFitPerNat * part.cost() > best_score) {
                best_score = fit - kFitPerNat * part.cost();
                best = part;
            }
        }
    }
    return best;
}

std::vector<Rule> rivals_of(const FactTable& table, const Rule& rule, const Examples& examples) {
    constexpr double kNear = 5;
    constexpr std::size_t kMostRivals = 6;
    const Scale scale(count_of(examples), Purity::kTolerant);
    const double score = assess(table, rule, examples, scale).score;
    std::set<std::string> seen{to_sql(table, rule)};
    std::vector<Rule> rivals;
    for (const Candidate& other : neighbours_of(table, rule, examples, scale, false)) {
        if (other.score > score - kNear && rivals.size() < kMostRivals &&
            seen.insert(to_sql(table, other.rule)).second) {
            rivals.push_back(other.rule);
        }
    }
    return rivals;
}

}  // namespace sweep::mining
