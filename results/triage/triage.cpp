#include "results/triage/triage.h"

#include <fmt/format.h>

#include "results/reports/rates.h"
#include "results/triage/causes.h"
#include "results/triage/finding_history.h"
#include "results/triage/stored_findings.h"
#include "results/triage/summary.h"
#include "results/triage/title.h"

namespace sweep {
namespace {

// The scalars that a condition speaks of, as "heaviside(value)".
std::vector<std::string> arguments_of(const std::string& condition, const Members& members) {
    const bool names_all = condition.find("params") != std::string::npos;
    if (!names_all && condition.find("scalar") == std::string::npos) {
        return {};
    }
    const Condition read(condition, Condition::Scope::kVector);
    std::vector<std::string> arguments;
    for (const auto& [op, own] : group_by(members, &Failure::op)) {
        std::vector<std::string_view> names;
        for (std::size_t slot = 0; const ScalarSpec& spec : own[0]->vector.op->scalars) {
            if (read.reads(slot++ == 0 ? "scalar" : "second_scalar") || names_all) {
                names.push_back(spec.name);
            }
        }
        if (!names.empty()) {
            arguments.push_back(fmt::format("{}({})", op, fmt::join(names, ", ")));
        }
    }
    return arguments;
}

Finding finding_of(const mining::Observations& seen, const mining::Cause& cause, const Members& members,
                   const mining::Rows& unexplained) {
    Finding finding{summarise(members),
                    cause.tested != nullptr
                        ? WordedCondition(cause.tested->confirmation)
                        : put_in_words(seen.table, cause.conjunction, cause.is_list ? cause.matched : seen.judged)};
    if (cause.tested != nullptr) {
        finding.standing = Standing::kConfirmed;
        finding.evidence = cause.tested->confirmation.evidence;
    } else if (cause.is_list && std::ranges::any_of(members, &Failure::is_measurement)) {
        finding.standing = Standing::kMeasured;
        finding.evidence = describe_measurements(members);
    } else {
        finding.evidence = "it fits this run, and no new calls have confirmed it; `sweep triage --probe` tries";
    }
    finding.title = title_of(finding, members);
    const auto ends_alike = [&](const Failure& one) {
        return one.result.status == finding.status && one.result.stage == finding.stage;
    };
    finding.figures = {.failed = std::ssize(mining::rows_of_both(cause.matched, seen.failed)),
                       .matched = std::ssize(cause.matched),
                       .failed_elsewhere = std::ssize(
                           seen.failures_among(mining::rows_without(unexplained, cause.matched), ends_alike)),
                       .elsewhere = std::ssize(seen.judged) - std::ssize(cause.matched),
                       .arguments = arguments_of(finding.condition, members)};
    for (const mining::Conjunction& rival : cause.rivals) {
        finding.figures.rivals.push_back(to_sql(seen.table, rival));
    }
    return finding;
}

std::int64_t count_results(Database& database, std::int64_t run, std::string_view but) {
    const std::string query =
        fmt::format("SELECT count(*) FROM results WHERE run = {} AND status NOT IN ({})", run, but);
    return database.execAndGet(query).getInt64();
}

std::vector<Finding> work_out_findings(Database& database, const Run& run) {
    if (count_results(database, run.number, "'invalid', 'not_run', 'pass'") == 0) {
        return {};
    }
    const mining::Observations seen(database, run);
    const std::vector<mining::Cause> causes = find_causes(seen);
    mining::Rows unexplained = seen.failed;
    for (const mining::Cause& cause : causes) {
        unexplained = mining::rows_without(unexplained, cause.members);
    }
    std::vector<Finding> findings;
    for (const mining::Cause& cause : causes) {
        Members own;
        for (const mining::Row row : seen.of_run(cause.members)) {
            own.push_back(&seen.failures.at(row));
        }
        // What a file of known issues excuses is a finding apart, so that it hides nothing.
        for (const auto& [is_red, members] :
             group_by(own, [](const Failure& one) { return one.result.expected.empty(); })) {
            findings.push_back(finding_of(seen, cause, members, unexplained));
        }
    }
    const auto rank = [&](const Finding& one) {
        return std::tuple(!one.expected.empty(), one.first_seen.run != run.number, -std::ssize(one.members));
    };
    // Where two could inherit one id, the larger does.
    std::ranges::stable_sort(findings, {}, rank);
    trace_findings(database, run, findings);
    std::ranges::stable_sort(findings, {}, rank);
    return findings;
}

// Adds how the members of each finding look, and the failures that are in none.
Triage complete(Database& database, std::int64_t run, std::vector<Finding> findings) {
    const std::string probes =
        fmt::format("SELECT count(DISTINCT vector_key) FROM probes WHERE role = 'probe' AND run = {}", run);
    Triage sorted{count_results(database, run, "'invalid', 'not_run'"),
                  count_results(database, run, "'invalid', 'not_run', 'pass'"), database.execAndGet(probes).getInt64()};
    Failures failures = failures_of(database, run);
    for (Finding& finding : findings) {
        if (const Members members = members_of(failures, finding.members); !members.empty()) {
            static_cast<FailureGroup&>(finding) = summarise(members);
            std::ranges::for_each(finding.members, [&](VectorKey key) { failures.erase(key); });
            sorted.findings.push_back(std::move(finding));
        }
    }
    std::map<std::tuple<bool, std::string, Symptom>, Members> alike;
    for (const auto& [key, failure] : failures) {
        alike[{failure.passed_alone, failure.result.expected, failure.symptom}].push_back(&failure);
    }
    for (const auto& [look, members] : alike) {
        (members[0]->passed_alone ? sorted.unstable : sorted.unexplained).push_back(summarise(members));
    }
    for (auto* groups : {&sorted.unexplained, &sorted.unstable}) {
        std::ranges::stable_sort(*groups, {}, [](const FailureGroup& group) {
            return std::pair(!group.expected.empty(), -std::ssize(group.members));
        });
    }
    return sorted;
}

}  // namespace

Triage triage(Database& database, std::int64_t run) {
    return complete(database, run,
                    has_current_findings(database, run) ? read_findings(database, run)
                                                        : work_out_findings(database, find_run(database, run)));
}

Triage store_triage(Database& database, std::int64_t run) {
    std::vector<Finding> findings = work_out_findings(database, find_run(database, run));
    write_findings(database, run, findings);
    return complete(database, run, std::move(findings));
}

std::string describe_counts(const Finding& finding) {
    const ConditionFigures& figures = finding.figures;
    const std::string counts =
        fmt::format("{}{} of {} vectors fail", finding.standing == Standing::kGuess ? "a guess: " : "",
                    with_commas(figures.failed), with_commas(figures.matched));
    if (finding.words.empty()) {
        return counts + ", whatever their shape and memory";
    }
    return fmt::format("{} where {}; {} of {} elsewhere", counts, finding.words, with_commas(figures.failed_elsewhere),
                       with_commas(figures.elsewhere));
}

}  // namespace sweep
