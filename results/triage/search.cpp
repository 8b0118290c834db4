#include "results/triage/search.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

namespace sweep::mining {
namespace {

constexpr double kWorthless = -kInfinity;
constexpr double kLeastWorth = 4;
// A wrong split costs less than a finding made of noise.
constexpr double kLeastWorthOfPart = 3;
constexpr std::size_t kMostTerms = 5;

// The nats that it takes to say which of these rows fail, given their rate.
double entropy_of(const RowCounts& counts) {
    if (counts.failing == 0 || counts.passing == 0) {
        return 0;
    }
    return -counts.failing * std::log(counts.rate()) - counts.passing * std::log(1 - counts.rate());
}

// Judges the rows that a condition holds for against all the examples.
class Scale {
public:
    Scale(const RowCounts& all, bool look_alike) : all_(all), whole_(entropy_of(all)), look_alike_(look_alike) {}

    // As an explanation: where it holds, vectors fail always or nearly always.
    double saving(const RowCounts& inside) const {
        constexpr double kUsualFlakiness = 0.1;
        constexpr double kNatsForOneCause = 10;
        const bool is_one_cause = look_alike_ && inside.failing == all_.failing;
        if (inside.failing < (is_one_cause ? 2 : 3) || inside.rate() < kLeastRate || inside.rate() <= all_.rate()) {
            return kWorthless;
        }
        // A few tensors of any large cause are too small to show it. They are not worth a term.
        constexpr double kMostChancePasses = 3;
        const double chance = std::min({inside.passing, kMostChancePasses, std::floor(inside.failing / 50)});
        const double passing = inside.passing - chance;
        const double pass_rate = std::clamp(passing / inside.total(), 1e-9, kUsualFlakiness);
        const double exceptions = chance + (passing > 0 ? 1 - passing * std::log(pass_rate) : 0);
        return whole_ - entropy_of(all_ - inside) + inside.failing * std::log1p(-pass_rate) - exceptions +
               (is_one_cause ? kNatsForOneCause : 0);
    }

    // As a step toward one: where it holds, vectors fail more often.
    double promise(const RowCounts& inside) const {
        return inside.rate() > all_.rate() ? whole_ - entropy_of(inside) - entropy_of(all_ - inside) : kWorthless;
    }

private:
    RowCounts all_;
    double whole_;
    bool look_alike_;
};

struct Candidate {
    Conjunction conjunction{};
    RowCounts counts{};
    double score = kWorthless;
};

// For each feature, a conjunction with the further term that scores best.
class Extensions {
public:
    explicit Extensions(const Conjunction& parent) : parent_(parent) {}

    void offer(const Term& term, const RowCounts& counts, double saving) {
        if (Candidate& best = best_[term.feature]; saving - term.cost > best.score) {
            best = {{{term}}, counts, saving - term.cost};
        }
    }

    void append_to(std::vector<Candidate>& candidates) const {
        for (const auto& [feature, best] : best_) {
            if (best.score > kWorthless) {
                candidates.push_back(
                    {parent_.with(best.conjunction.terms[0]), best.counts, best.score - parent_.cost()});
            }
        }
    }

private:
    const Conjunction& parent_;
    std::map<std::size_t, Candidate> best_;
};

// Each round adds a term to the most promising conjunctions. The best one so far also comes back with each of its terms
// left out, so a term that was chosen before the others were known can be replaced.
class BeamSearch {
public:
    BeamSearch(const FactTable& table, const Examples& examples, bool look_alike)
        : table_(table), examples_(examples), scale_(count_of(examples), look_alike) {}

    std::optional<Fit> run(double least_worth) {
        constexpr std::size_t kMostRounds = 10;
        constexpr std::size_t kPromisingKept = 12;
        constexpr std::size_t kWholeKept = 4;
        constexpr std::size_t kManyFailures = 100;
        std::vector<Conjunction> beam(1);
        for (std::size_t round = 1; round <= kMostRounds && !beam.empty(); ++round) {
            std::vector<Candidate> promising;
            std::vector<Candidate> whole;
            for (const Conjunction& parent : std::exchange(beam, {})) {
                expand(parent, promising, whole);
            }
            take_best(promising, round < kMostTerms ? kPromisingKept : 0, beam);
            take_best(whole, kWholeKept, beam);
            std::ranges::move(whole, std::back_inserter(found_));
            std::ranges::stable_sort(found_, std::greater{}, &Candidate::score);
            for (std::size_t term = 0; best_score() > 0 && term < found_[0].conjunction.terms.size(); ++term) {
                beam.push_back(found_[0].conjunction.without(term));
            }
            // Among many failures, a cause shows by its second term. Most searches of noise end here.
            const bool has_promise = best_score() > 0 || (!promising.empty() && promising[0].score > 0);
            if (round == 2 && examples_.failing.size() >= kManyFailures && !has_promise) {
                break;
            }
        }
        return best_score() >= least_worth ? std::optional(Fit{found_[0].conjunction, rivals()}) : std::nullopt;
    }

private:
    double best_score() const { return found_.empty() ? kWorthless : found_[0].score; }

    void expand(const Conjunction& parent, std::vector<Candidate>& promising, std::vector<Candidate>& whole) {
        if (!expanded_.insert(to_sql(table_, parent)).second) {
            return;
        }
        const Examples inside = examples_meeting(table_, parent, examples_);
        const RowCounts counts = count_of(inside);
        whole.push_back({parent, counts, scale_.saving(counts) - parent.cost()});
        const double at_best = scale_.saving({counts.failing, 0}) - parent.cost();
        if (counts.passing == 0 || parent.terms.size() == kMostTerms || at_best < std::max(best_score(), 0.0)) {
            return;
        }
        Extensions by_promise(parent);
        Extensions by_saving(parent);
        for_each_term(table_, inside, [&](const Term& term, const RowCounts& left) {
            by_promise.offer(term, left, scale_.promise(left));
            by_saving.offer(term, left, scale_.saving(left));
        });
        by_promise.append_to(promising);
        by_saving.append_to(whole);
    }

    // Equal counts nearly always mean the same rows under another name, which would crowd the beam.
    static void take_best(std::vector<Candidate>& candidates, std::size_t most, std::vector<Conjunction>& beam) {
        std::ranges::stable_sort(candidates, std::greater{}, &Candidate::score);
        std::set<std::pair<double, double>> seen;
        for (const auto& [conjunction, counts, score] : candidates) {
            if (seen.size() < most && score > kWorthless && seen.emplace(counts.failing, counts.passing).second) {
                beam.push_back(conjunction);
            }
        }
    }

    std::vector<Conjunction> rivals() const {
        constexpr double kNear = 5;
        constexpr std::size_t kMostRivals = 6;
        std::set<std::string> seen{to_sql(table_, found_[0].conjunction)};
        std::vector<Conjunction> rivals;
        for (const Candidate& other : found_) {
            if (other.score > best_score() - kNear && rivals.size() < kMostRivals &&
                seen.insert(to_sql(table_, other.conjunction)).second) {
                rivals.push_back(other.conjunction);
            }
        }
        return rivals;
    }

    const FactTable& table_;
    const Examples& examples_;
    Scale scale_;
    std::set<std::string> expanded_;
    // The best first.
    std::vector<Candidate> found_;
};

}  // namespace

std::optional<Fit> fit_condition(const FactTable& table, const Examples& examples, bool look_alike) {
    constexpr double kNearlyAll = 0.95;
    if (examples.failing.size() < (look_alike ? 2 : 3)) {
        return std::nullopt;
    }
    std::optional<Fit> fit = BeamSearch(table, examples, look_alike).run(kLeastWorth);
    if (!fit) {
        return count_of(examples).rate() >= kNearlyAll ? std::optional(Fit{}) : std::nullopt;
    }
    // The passes inside a flaky cause follow no condition. Where they follow one, this spans several causes, and the
    // answer is the condition of the part that fails most.
    const Examples inside = examples_meeting(table, fit->conjunction, examples);
    const auto part =
        count_of(inside).rate() < kNearlyAll ? BeamSearch(table, inside, false).run(kLeastWorthOfPart) : std::nullopt;
    if (!part) {
        return fit;
    }
    const Rows failing = rows_meeting(table, part->conjunction, inside.failing);
    return failing.size() < examples.failing.size()
               ? fit_condition(table, {failing, examples.passing, examples.blame}, false)
               : fit;
}

}  // namespace sweep::mining
