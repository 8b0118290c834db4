#include "results/triage/triage.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "results/reports/rates.h"
#include "results/triage/causes.h"
#include "results/triage/finding_history.h"
#include "results/triage/stored_findings.h"
#include "results/triage/summary.h"
#include "results/triage/title.h"

namespace sweep::mining {
namespace {

// The scalars that a condition speaks of, as "heaviside(value)".
std::vector<std::string> arguments_of(const std::string& condition, const Members& members) {
    if (condition.find("scalar") == std::string::npos && condition.find("params") == std::string::npos) {
        return {};
    }
    const Condition read(condition, Condition::Scope::kVector);
    std::set<std::string> arguments;
    for (const Failure* failure : members) {
        std::vector<std::string_view> names;
        for (std::size_t slot = 0; const ScalarSpec& spec : failure->vector.op->scalars) {
            if (read.reads(slot++ == 0 ? "scalar" : "second_scalar") || read.reads("default_params") ||
                read.reads("params")) {
                names.push_back(spec.name);
            }
        }
        if (!names.empty()) {
            arguments.insert(fmt::format("{}({})", failure->op(), fmt::join(names, ", ")));
        }
    }
    return {arguments.begin(), arguments.end()};
}

class FindingWriter {
public:
    FindingWriter(Database& database, const Run& run)
        : observations_(database, run), causes_(find_causes(observations_)), judged_(observations_.judged()) {
        std::set<Row> explained;
        for (const Cause& cause : causes_) {
            explained.insert(cause.members.begin(), cause.members.end());
        }
        for (const auto& [row, failure] : observations_.failures()) {
            if (!explained.contains(row)) {
                unexplained_[{failure.result.status, failure.result.stage}].push_back(row);
            }
        }
    }

    // What a file of known issues excuses is a finding apart, so that it hides nothing.
    std::vector<Finding> findings() {
        std::vector<Finding> findings;
        for (const Cause& cause : causes_) {
            std::map<bool, Members> by_excuse;
            for (const Row row : cause.members) {
                if (const Failure& failure = observations_.failures().at(row); row < observations_.run_rows()) {
                    by_excuse[!failure.result.expected.empty()].push_back(&failure);
                }
            }
            for (const auto& [is_excused, members] : by_excuse) {
                findings.push_back(finding_of(cause, members));
            }
        }
        return findings;
    }

private:
    Finding finding_of(const Cause& cause, const Members& members) {
        const FactTable& table = observations_.table();
        Finding finding{summarise(members),
                        cause.tested != nullptr
                            ? WordedCondition(cause.tested->confirmation)
                            : put_in_words(table, cause.conjunction, cause.is_list ? cause.matched : judged_)};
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
        ConditionFigures& figures = finding.figures;
        figures.matched = std::ssize(cause.matched);
        figures.failed =
            std::ranges::count_if(cause.matched, [&](Row row) { return observations_.failures().contains(row); });
        figures.elsewhere = std::ssize(judged_) - figures.matched;
        figures.failed_elsewhere =
            std::ssize(rows_without(unexplained_[{finding.status, finding.stage}], cause.matched));
        for (const Conjunction& rival : cause.rivals) {
            figures.rivals.push_back(to_sql(table, rival));
        }
        figures.arguments = arguments_of(finding.condition, members);
        return finding;
    }

    Observations observations_;
    std::vector<Cause> causes_;
    Rows judged_;
    std::map<std::pair<Status, std::optional<Stage>>, Rows> unexplained_;
};

}  // namespace
}  // namespace sweep::mining

namespace sweep {
namespace {

std::vector<Finding> work_out_findings(Database& database, const Run& run) {
    std::vector<Finding> findings = mining::FindingWriter(database, run).findings();
    const auto rank = [&](const Finding& one) {
        return std::tuple(!one.expected.empty(), one.first_seen.run != run.number, -std::ssize(one.members));
    };
    // Where two could inherit one id, the larger does.
    std::ranges::stable_sort(findings, {}, rank);
    trace_findings(database, run, findings);
    std::ranges::stable_sort(findings, {}, rank);
    return findings;
}

std::vector<FailureGroup> group_by_symptom(const Failures& failures, bool passed_alone) {
    std::map<std::pair<std::string, Symptom>, Members> alike;
    for (const auto& [key, failure] : failures) {
        if (failure.passed_alone == passed_alone) {
            alike[{failure.result.expected, failure.symptom}].push_back(&failure);
        }
    }
    std::vector<FailureGroup> groups;
    std::ranges::transform(alike, std::back_inserter(groups),
                           [](const auto& entry) { return summarise(entry.second); });
    std::ranges::stable_sort(groups, {}, [](const FailureGroup& group) {
        return std::pair(!group.expected.empty(), -std::ssize(group.members));
    });
    return groups;
}

// Adds how the members of each finding look, and the failures that are in none.
Triage complete(Database& database, std::int64_t run, std::vector<Finding> findings, Failures failures) {
    const auto count = [&](std::string_view what, std::string_view from) {
        return database.execAndGet(fmt::format("SELECT count({}) FROM {} AND run = {}", what, from, run)).getInt64();
    };
    Triage sorted{.judged = count("*", "results WHERE status NOT IN ('invalid', 'not_run')"),
                  .failures = std::ranges::count_if(failures, [](const auto& one) { return !one.second.passed_alone; }),
                  .probes = count("DISTINCT vector_key", "probes WHERE role = 'probe'")};
    for (Finding& finding : findings) {
        Failures own;
        Members members;
        for (const VectorKey key : finding.members) {
            if (failures.contains(key)) {
                members.push_back(&own.insert(failures.extract(key)).position->second);
            }
        }
        if (!members.empty()) {
            static_cast<FailureGroup&>(finding) = summarise(members);
            sorted.findings.push_back(std::move(finding));
        }
    }
    sorted.unexplained = group_by_symptom(failures, false);
    sorted.unstable = group_by_symptom(failures, true);
    return sorted;
}

}  // namespace

Triage triage(Database& database, std::int64_t run) {
    Failures failures = failures_of(database, run);
    std::vector<Finding> findings;
    if (!failures.empty()) {
        findings = has_current_findings(database, run) ? read_findings(database, run)
                                                       : work_out_findings(database, find_run(database, run));
    }
    return complete(database, run, std::move(findings), std::move(failures));
}

Triage store_triage(Database& database, std::int64_t run) {
    Failures failures = failures_of(database, run);
    std::vector<Finding> findings =
        failures.empty() ? std::vector<Finding>{} : work_out_findings(database, find_run(database, run));
    write_findings(database, run, findings);
    return complete(database, run, std::move(findings), std::move(failures));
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
