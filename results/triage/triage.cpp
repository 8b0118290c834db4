#include "results/triage/triage.h"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/ops/catalogue.h"
#include "results/triage/causes.h"
#include "results/triage/cover.h"
#include "results/triage/summary.h"

namespace sweep::mining {
namespace {

template <typename Group>
void rank(std::vector<Group>& groups) {
    std::ranges::stable_sort(groups, {}, [](const FailureGroup& group) {
        return std::pair(!group.expected.empty(), -std::ssize(group.members));
    });
}

std::vector<FailureGroup> group_by_look(const std::vector<const Failure*>& failures) {
    std::map<Signature, std::vector<const Failure*>> looks;
    for (const Failure* failure : failures) {
        if (failure->key != 0) {
            looks[failure->signature].push_back(failure);
        }
    }
    std::vector<FailureGroup> groups;
    groups.reserve(looks.size());
    for (const auto& [signature, members] : looks) {
        groups.push_back(summarise(members));
    }
    rank(groups);
    return groups;
}

std::vector<std::string> arguments_of(const FactTable& table, const Cause& cause, const std::vector<std::string>& ops) {
    const auto speaks_of = [&](std::string_view fact) {
        return std::ranges::any_of(cause.rules, [&](const Rule& rule) {
            return std::ranges::any_of(
                rule.terms, [&](const Term& term) { return table.features()[term.feature].fact->name == fact; });
        });
    };
    std::vector<std::string> arguments;
    for (const UnaryOp& op : catalogue()) {
        std::vector<std::string_view> names;
        for (std::size_t slot = 0; slot < op.scalars.size(); ++slot) {
            if (speaks_of("default_params") || speaks_of(slot == 0 ? "scalar" : "second_scalar")) {
                names.push_back(op.scalars[slot].name);
            }
        }
        if (!names.empty() && std::ranges::binary_search(ops, op.name)) {
            arguments.push_back(fmt::format("{}({})", op.name, fmt::join(names, ", ")));
        }
    }
    return arguments;
}

void state_condition(const FactTable& table, const Cause& cause, Finding& finding) {
    std::vector<std::string> sql;
    std::vector<std::string> words;
    for (const Rule& rule : cause.rules) {
        sql.push_back(to_sql(table, rule));
        words.push_back(to_words(table, rule));
    }
    finding.words = fmt::format("{}", fmt::join(words, ", or where "));
    // In brackets as a whole too, so that it can be pasted after an AND.
    finding.condition = sql.size() == 1 ? sql[0] : fmt::format("(({}))", fmt::join(sql, ") OR ("));
    finding.arguments = arguments_of(table, cause, finding.ops);
    if (cause.rules.size() == 1) {
        for (const Rule& rival : rivals_of(table, cause.rules[0], {cause.members, cause.passing})) {
            finding.rivals.push_back(to_sql(table, rival));
        }
    }
    constexpr std::size_t kEnough = 20;
    const bool few = std::min(cause.members.size(), cause.passing.size()) < kEnough;
    finding.tentative = cause.guessed || (few && !finding.words.empty() && !finding.rivals.empty());
}

}  // namespace

Triage triage(const Observations& observations) {
    const FactTable table = observations.table();
    const std::map<Row, Failure>& failures = observations.failures();
    const auto failures_at = [&](const Rows& rows) {
        std::vector<const Failure*> list;
        std::ranges::transform(rows, std::back_inserter(list), [&](Row row) { return &failures.at(row); });
        return list;
    };
    const auto in_run = [&](Row row) { return failures.at(row).key != 0; };

    Rows failed;
    std::ranges::transform(failures, std::back_inserter(failed), [](const auto& entry) { return entry.first; });
    const std::vector<Cause> causes = find_causes(table, failures);
    Rows unexplained = failed;
    for (const Cause& cause : causes) {
        unexplained = rows_without(unexplained, cause.members);
    }

    const Rows rows = all_rows(table);
    Triage result{.judged = std::ssize(rows) + std::ssize(observations.unstable()) - observations.probes(),
                  .failures = std::ranges::count_if(failed, in_run),
                  .probes = observations.probes()};
    for (const Cause& cause : causes) {
        if (std::ranges::none_of(cause.members, in_run)) {
            continue;
        }
        Finding finding{summarise(failures_at(cause.members))};
        state_condition(table, cause, finding);
        const Rows matched = rows_meeting(table, cause, rows);
        finding.matched = std::ssize(matched);
        finding.failed = std::ssize(rows_of_both(matched, failed));
        finding.elsewhere = std::ssize(rows) - finding.matched;
        finding.failed_elsewhere = std::ranges::count_if(rows_without(unexplained, matched), [&](Row row) {
            const Signature& signature = failures.at(row).signature;
            return signature.status == finding.status && signature.stage == finding.stage;
        });
        result.findings.push_back(std::move(finding));
    }
    rank(result.findings);
    result.unexplained = group_by_look(failures_at(unexplained));
    std::vector<const Failure*> unstable;
    for (const Failure& failure : observations.unstable()) {
        unstable.push_back(&failure);
    }
    result.unstable = group_by_look(unstable);
    return result;
}

}  // namespace sweep::mining

sweep::Triage sweep::triage(Database& database, std::int64_t run) {
    return mining::triage(mining::Observations(database, run));
}
