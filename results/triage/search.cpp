#include "results/triage/search.h"

#include <cmath>
#include <set>
#include <utility>

namespace sweep::mining {
namespace {

constexpr double kWorthless = -kInfinity;
constexpr std::size_t kMostTerms = 8;

double share_failing(const RowCounts& counts) {
    return 1 - counts.passing / counts.total();
}

// The nats that it takes to say which of these rows fail, given their rate.
double entropy_of(const RowCounts& counts) {
    const bool is_mixed = counts.failing > 0 && counts.passing > 0;
    return is_mixed ? -counts.failing * std::log(counts.rate()) - counts.passing * std::log(1 - counts.rate()) : 0;
}

struct Candidate {
    Conjunction conjunction{};
    RowCounts counts{};
    double score = kWorthless;
};

// Equal counts nearly always mean the same rows under another name, which would crowd the beam.
void take_best(std::vector<Candidate>& candidates, std::size_t most, std::vector<Conjunction>& beam) {
    std::erase_if(candidates, [](const Candidate& one) { return one.score == kWorthless; });
    std::ranges::stable_sort(candidates, std::greater{}, &Candidate::score);
    std::set<std::pair<double, double>> seen;
    for (const auto& [conjunction, counts, score] : candidates) {
        if (seen.size() < most && seen.emplace(counts.failing, counts.passing).second) {
            beam.push_back(conjunction);
        }
    }
}

// Each round adds a term to the most promising conjunctions. The best one so far also comes back with each of its terms
// left out, so a term that was chosen before the others were known can be replaced.
class BeamSearch {
public:
    BeamSearch(const FactTable& table, const Examples& examples, bool look_alike)
        : table_(table), examples_(examples), all_(examples.counts()), look_alike_(look_alike) {}

    std::optional<Fit> run(double least_worth) {
        constexpr std::size_t kMostRounds = 12;
        constexpr std::size_t kPromisingRounds = 4;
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
            take_best(promising, round <= kPromisingRounds ? kPromisingKept : 0, beam);
            take_best(whole, kWholeKept, beam);
            std::ranges::move(whole, std::back_inserter(found_));
            std::ranges::stable_sort(found_, std::greater{}, &Candidate::score);
            for (std::size_t term = 0; found_[0].score > 0 && term < found_[0].conjunction.size(); ++term) {
                beam.push_back(without_term(found_[0].conjunction, term));
            }
            // Among many failures, a cause shows by its second term. Most searches of noise end here.
            const bool has_promise = found_[0].score > 0 || (!promising.empty() && promising[0].score > 0);
            if (round == 2 && examples_.failing.size() >= kManyFailures && !has_promise) {
                break;
            }
        }
        return found_[0].score >= least_worth ? std::optional(Fit{found_[0].conjunction, rivals(), found_[0].score})
                                              : std::nullopt;
    }

private:
    // As an explanation: where it holds, vectors fail always or nearly always.
    double saving(const RowCounts& inside) const {
        constexpr double kLeastRate = 0.6;
        constexpr double kUsualFlakiness = 0.1;
        // Among more failures it fades, or it would pay for passes in order to cover every stray one.
        constexpr double kNatsForOneCause = 10;
        constexpr double kFewFailures = 8;
        constexpr double kMostNatsForOther = 2;
        // A few tensors of any large cause are too small to show it. They are not worth a term.
        constexpr double kMostChancePasses = 3;
        const bool is_one_cause = look_alike_ && inside.failing == all_.failing;
        if (inside.failing < (is_one_cause ? 2 : 3) || share_failing(inside) < kLeastRate ||
            inside.rate() <= all_.rate()) {
            return kWorthless;
        }
        const double chance = std::min({inside.passing, kMostChancePasses, std::floor(inside.failing / 50)});
        const double passing = inside.passing - chance;
        const double pass_rate = std::clamp(passing / inside.total(), 1e-9, kUsualFlakiness);
        const double exceptions = chance + (passing > 0 ? 1 - passing * std::log(pass_rate) : 0);
        const double others = inside.others * std::min(std::log1p(all_.passing / (all_.others + 1)), kMostNatsForOther);
        return whole_ - entropy_of(all_ - inside) + inside.failing * std::log1p(-pass_rate) - exceptions + others +
               (is_one_cause ? kNatsForOneCause * std::min(1.0, kFewFailures / all_.failing) : 0);
    }

    // As a step toward one: where it holds, vectors fail more often.
    double promise(const RowCounts& inside) const {
        return inside.rate() > all_.rate() ? whole_ - entropy_of(inside) - entropy_of(all_ - inside) : kWorthless;
    }

    // Adds, for each feature, the parent with the term that is best by either measure.
    void expand(const Conjunction& parent, std::vector<Candidate>& promising, std::vector<Candidate>& whole) {
        if (!expanded_.insert(to_sql(table_, parent)).second) {
            return;
        }
        const Examples inside = examples_.meeting(table_, parent);
        const RowCounts counts = inside.counts();
        double cost = 0;
        std::ranges::for_each(parent, [&](const Term& term) { cost += term.cost; });
        whole.push_back({parent, counts, saving(counts) - cost});
        const double at_best = saving({counts.failing, 0, counts.others}) - cost;
        if (counts.passing == 0 || parent.size() == kMostTerms || at_best < std::max(found_[0].score, 0.0)) {
            return;
        }
        promising.resize(promising.size() + table_.features().size());
        whole.resize(whole.size() + table_.features().size());
        for_each_term(table_, inside, [&](const Term& term, const RowCounts& left) {
            for (const auto& [list, gain] : {std::pair(&promising, promise(left)), {&whole, saving(left)}}) {
                Candidate& best = list->at(list->size() - table_.features().size() + term.feature);
                if (gain - cost - term.cost > best.score) {
                    best = {parent, left, gain - cost - term.cost};
                    best.conjunction.push_back(term);
                }
            }
        });
    }

    std::vector<Conjunction> rivals() const {
        constexpr double kNear = 5;
        constexpr std::size_t kMostRivals = 6;
        std::set<std::string> seen{to_sql(table_, found_[0].conjunction)};
        std::vector<Conjunction> rivals;
        for (const auto& [other, counts, score] : found_) {
            if (score > found_[0].score - kNear && rivals.size() < kMostRivals &&
                seen.insert(to_sql(table_, other)).second) {
                rivals.push_back(other);
            }
        }
        return rivals;
    }

    const FactTable& table_;
    const Examples& examples_;
    const RowCounts all_;
    const double whole_ = entropy_of(all_);
    const bool look_alike_;
    std::set<std::string> expanded_;
    // The best first, and never empty.
    std::vector<Candidate> found_{1};
};

}  // namespace

std::optional<Fit> fit_condition(const FactTable& table, const Examples& examples, bool look_alike, Row run_rows) {
    constexpr double kNearlyAll = 0.95;
    constexpr double kLeastWorth = 4;
    // A wrong split costs less than a finding made of noise. But among the many sizes, one often fits by chance.
    constexpr double kLeastWorthOfPart = 3;
    constexpr double kLeastWorthOfSize = 8;
    // However many the failures, so many passes may follow a condition.
    constexpr std::size_t kSeveralPasses = 4;
    if (examples.failing.size() < (look_alike ? 2 : 3)) {
        return std::nullopt;
    }
    std::optional<Fit> fit = BeamSearch(table, examples, look_alike).run(kLeastWorth);
    if (!fit) {
        return examples.counts().rate() >= kNearlyAll ? std::optional(Fit{}) : std::nullopt;
    }
    // The passes inside a flaky cause follow no condition. Where they follow one, this spans several causes, and the
    // answer is the condition of the part that fails most.
    const Examples inside = examples.meeting(table, fit->conjunction);
    const bool is_mixed = share_failing(inside.counts()) < kNearlyAll || inside.passing.size() >= kSeveralPasses;
    const std::optional<Fit> part = is_mixed ? BeamSearch(table, inside, false).run(kLeastWorthOfPart) : std::nullopt;
    const auto is_form = [&](const Term& term) { return table.features()[term.feature].is_form; };
    if (!part || (part->worth < kLeastWorthOfSize && !std::ranges::all_of(part->conjunction, is_form))) {
        return fit;
    }
    // Probes seek passes out, so they do not part the run's own failures where the run's vectors mostly fail.
    const Examples kept = inside.meeting(table, part->conjunction);
    const auto lost_of_run = [&](Rows Examples::*rows) {
        return std::ranges::count_if(rows_without(inside.*rows, kept.*rows), [&](Row row) { return row < run_rows; });
    };
    const bool has_probes = !inside.passing.empty() && inside.passing.back() >= run_rows;
    if (kept.failing == examples.failing ||
        (has_probes && lost_of_run(&Examples::failing) > lost_of_run(&Examples::passing))) {
        return fit;
    }
    return fit_condition(table, {kept.failing, examples.passing, examples.others, examples.blame}, false, run_rows);
}

}  // namespace sweep::mining
