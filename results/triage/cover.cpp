#include "results/triage/cover.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>

namespace sweep::mining {
namespace {

constexpr std::size_t kMostRules = 24;
// Strict rules that each take under a twentieth of what is left are lucky pieces of a flaky cause, without end.
constexpr std::size_t kMostCrumbs = 2;

Examples outside(const FactTable& table, const Rule& rule, const Examples& examples) {
    const Examples inside = examples_meeting(table, rule, examples);
    return {rows_without(examples.failing, inside.failing), rows_without(examples.passing, inside.passing)};
}

// An early rule was chosen with the later causes as noise, so each is sought again with the others' rows set aside.
void refit(const FactTable& table, const Examples& examples, Purity purity, std::vector<Rule>& rules) {
    for (std::size_t index = 0; index < rules.size() && rules.size() > 1;) {
        Examples rest = examples;
        for (std::size_t other = 0; other < rules.size(); ++other) {
            if (other != index) {
                rest.failing = rows_without(rest.failing, rows_meeting(table, rules[other], rest.failing));
            }
        }
        const std::optional<Rule> again = find_rule(table, rest, purity);
        if (!again) {
            rules.erase(rules.begin() + static_cast<std::ptrdiff_t>(index));
            continue;
        }
        if (worth_of(table, *again, rest, purity) > worth_of(table, rules[index], rest, purity)) {
            rules[index] = *again;
        }
        ++index;
    }
}

struct Covering {
    std::vector<Rule> rules{};
    // Of the rules, and of which rows fail given the rules, in nats.
    double length = 0;
    bool is_pure = true;
};

Covering cover_with(const FactTable& table, const Examples& examples, Purity purity) {
    Covering covering;
    std::size_t crumbs = 0;
    for (Examples rest = examples; covering.rules.size() < kMostRules && crumbs < kMostCrumbs;) {
        const std::optional<Rule> rule = find_rule(table, rest, purity);
        if (!rule) {
            break;
        }
        covering.rules.push_back(*rule);
        const Rows covered = rows_meeting(table, *rule, rest.failing);
        rest.failing = rows_without(rest.failing, covered);
        crumbs += purity == Purity::kStrict && covered.size() * 20 < rest.failing.size() ? 1 : 0;
    }
    if (crumbs == kMostCrumbs) {
        return {.length = std::numeric_limits<double>::infinity()};
    }
    refit(table, examples, purity, covering.rules);
    Examples rest = examples;
    for (const Rule& rule : covering.rules) {
        const RowCounts inside = count_of(examples_meeting(table, rule, rest));
        covering.length += rule.cost() + entropy_of(inside) + std::log(1 + inside.total()) / 2;
        covering.is_pure = covering.is_pure && inside.passing == 0;
        rest = outside(table, rule, rest);
    }
    covering.length += entropy_of(count_of(rest));
    return covering;
}

}  // namespace

Rows rows_without(const Rows& rows, const Rows& removed) {
    Rows result;
    std::ranges::set_difference(rows, removed, std::back_inserter(result));
    return result;
}

Rows rows_of_both(const Rows& left, const Rows& right) {
    Rows result;
    std::ranges::set_intersection(left, right, std::back_inserter(result));
    return result;
}

Rows rows_of_either(const Rows& left, const Rows& right) {
    Rows result;
    std::ranges::set_union(left, right, std::back_inserter(result));
    return result;
}

// Tolerance can take two causes for one loose one, and strictness can break a flaky cause into lucky pieces. The
// shorter account of the run decides.
std::vector<Rule> cover(const FactTable& table, const Examples& examples) {
    const Covering tolerant = cover_with(table, examples, Purity::kTolerant);
    if (tolerant.is_pure) {
        return tolerant.rules;
    }
    const Covering strict = cover_with(table, examples, Purity::kStrict);
    return strict.length < tolerant.length ? strict.rules : tolerant.rules;
}

}  // namespace sweep::mining
