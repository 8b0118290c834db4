#include "results/triage/anchored_search.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

namespace sweep::mining {
namespace {

// In nats, as a term's cost is. A failure outside a rule may have another cause, so it counts for less.
constexpr double kPassInsideCost = 8;
constexpr double kFailureOutsideCost = 4;

struct Anchored {
    Rule rule;
    // With the failures that it leaves out.
    double cost;
    double passing;

    double final_cost() const { return cost + kPassInsideCost * passing; }
    // More terms may yet shut its passes out, and each term about halves them twice.
    double hoped_cost() const { return cost + (passing > 0 ? 2 + 1.5 * std::log2(passing) : 0); }
};

}  // namespace

std::vector<Rule> rules_around(const FactTable& table, const Rows& anchors, const Examples& examples) {
    constexpr int kMostTerms = 5;
    constexpr std::size_t kWidth = 12;
    constexpr std::size_t kMostRules = 24;
    constexpr double kNearlyAsGood = 8;
    const double failing = count_of(examples).failing;
    std::vector<Anchored> beam{{{}, 0, count_of(examples).passing}};
    std::vector<Anchored> found = beam;
    for (int depth = 0; depth < kMostTerms && !beam.empty(); ++depth) {
        std::vector<Anchored> longer;
        for (const Anchored& start : std::exchange(beam, {})) {
            for_each_term(table, examples_meeting(table, start.rule, examples),
                          [&](const Term& term, const RowCounts& counts) {
                              const double cost =
                                  start.rule.cost() + term.cost + kFailureOutsideCost * (failing - counts.failing);
                              if (counts.passing < start.passing && cost < found[0].final_cost() + kNearlyAsGood &&
                                  std::ranges::all_of(anchors, [&](Row row) { return holds(table, term, row); })) {
                                  longer.push_back({start.rule.with(term), cost, counts.passing});
                              }
                          });
        }
        std::ranges::stable_sort(longer, {}, &Anchored::hoped_cost);
        // Rules with the same features seldom lead to different places.
        std::set<std::multiset<std::size_t>> seen;
        for (Anchored& next : longer) {
            std::multiset<std::size_t> features;
            std::ranges::transform(next.rule.terms, std::inserter(features, features.end()), &Term::feature);
            if (next.passing > 0 && beam.size() < kWidth && seen.insert(features).second) {
                beam.push_back(next);
            }
            found.push_back(std::move(next));
        }
        std::ranges::stable_sort(found, {}, &Anchored::final_cost);
        found.resize(std::min(found.size(), kMostRules));
    }
    std::vector<Rule> rules;
    for (const Anchored& one : found) {
        if (one.final_cost() < found[0].final_cost() + kNearlyAsGood) {
            rules.push_back(one.rule);
        }
    }
    return rules;
}

}  // namespace sweep::mining
