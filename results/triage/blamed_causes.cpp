#include "results/triage/blamed_causes.h"

#include <algorithm>
#include <set>

#include "results/triage/cover.h"

namespace sweep::mining {
namespace {

// "The fact has one of the values that it has in `rows`", for a fact that is a text.
Term among_values_of(const FactTable& table, std::string_view fact, const Rows& rows) {
    const auto feature = std::ranges::find(table.features(), fact, [](const Feature& one) { return one.fact->name; });
    Term term{.feature = static_cast<std::size_t>(feature - table.features().begin()), .cost = feature->cost};
    std::set<std::size_t> values;
    for (const Row row : rows) {
        values.insert(table.codes(row)[term.feature] - feature->code_of(0));
    }
    term.values.assign(values.begin(), values.end());
    return term;
}

// The term about the call that keeps every failure and shuts out the most passes, if any does.
std::optional<Term> narrowing_term(const FactTable& table, const Examples& examples) {
    constexpr auto kFacts = std::to_array<std::string_view>({"default_params", "scalar", "second_scalar"});
    std::optional<Term> best;
    std::pair<double, double> least{examples.passing.size(), 0};
    for_each_term(table, examples, [&](const Term& term, const RowCounts& counts) {
        if (counts.failing == count_of(examples).failing && std::pair(counts.passing, term.cost) < least &&
            std::ranges::count(kFacts, table.features()[term.feature].fact->name) > 0) {
            least = {counts.passing, term.cost};
            best = term;
        }
    });
    return best;
}

Cause listing(const FactTable& table, const std::map<Row, Failure>& failures, const Examples& examples,
              bool of_one_op) {
    const Rows& members = examples.failing;
    Rule rule = of_one_op ? Rule{}.with(among_values_of(table, "op", members)) : Rule{};
    const bool by_values =
        std::ranges::all_of(members, [&](Row row) { return tries_values(failures.at(row).stimulus); });
    for (const std::string_view fact : {"stimulus", "dtype"}) {
        const Rule longer = rule.with(among_values_of(table, fact, members));
        if (by_values || rows_meeting(table, longer, examples.passing) != rows_meeting(table, rule, examples.passing)) {
            rule = longer;
        }
    }
    if (const auto term = of_one_op ? narrowing_term(table, examples_meeting(table, rule, examples)) : std::nullopt) {
        rule = rule.with(*term);
    }
    return {{rule}, members, examples.passing, Cause::Source::kBlame};
}

// Otherwise it only lists ops that are each wrong in a way of their own.
bool tells_more_than_ops(const FactTable& table, const Cause& cause) {
    constexpr auto kFacts =
        std::to_array<std::string_view>({"op", "composite", "dtype", "stimulus", "scalar", "second_scalar"});
    return std::ranges::any_of(cause.rules[0].terms, [&](const Term& term) {
        return std::ranges::count(kFacts, table.features()[term.feature].fact->name) == 0;
    });
}

}  // namespace

std::vector<Cause> find_blamed_causes(const FactTable& table, const std::map<Row, Failure>& failures,
                                      const Examples& examples) {
    // A wrong stretch of ordinary inputs is an op's inaccuracy, even if `identity` has one too.
    const auto is_platform = [&](Row row) {
        const Failure& failure = failures.at(row);
        return failure.blame == Blame::kPlatform && failure.signature.pattern != "input-interval";
    };
    Rows ordinary = examples.failing;
    std::erase_if(ordinary, [&](Row row) { return tries_values(failures.at(row).stimulus); });
    std::vector<Cause> causes = find_causes(table, failures, {ordinary, examples.passing});
    Rows rest = examples.failing;
    std::erase_if(causes, [&](const Cause& cause) {
        const bool is_shared = std::ranges::count_if(cause.members, is_platform) * 2 > std::ssize(cause.members);
        return !is_shared && !tells_more_than_ops(table, cause);
    });
    for (const Cause& cause : causes) {
        rest = rows_without(rest, cause.members);
    }

    // The op is empty for the platform's traits.
    std::map<std::tuple<std::string, bool, bool>, Rows> groups;
    for (const Row row : rest) {
        const Failure& failure = failures.at(row);
        const bool is_trait = failure.blame == Blame::kPlatform && failure.stimulus.mixes_special_values();
        if (is_trait || !is_platform(row) || tries_values(failure.stimulus)) {
            groups[{is_trait || is_platform(row) ? "" : failure.op, failure.signature.expected.empty(),
                    failure.signature.status == Status::kFail}]
                .push_back(row);
        }
    }
    for (const auto& [key, rows] : groups) {
        causes.push_back(listing(table, failures, {rows, examples.passing}, !std::get<0>(key).empty()));
    }
    return causes;
}

}  // namespace sweep::mining
