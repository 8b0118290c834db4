#include "harness/cli/text/findings_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "results/reports/rates.h"
#include "sweeps/import/call_sites.h"

namespace sweep {
namespace {

constexpr std::size_t kIdDigits = 12;
// So that a list fits a screen.
constexpr std::size_t kMostInFull = 3;

template <typename Group>
std::int64_t members_of(const std::vector<Group>& groups) {
    std::int64_t sum = 0;
    for (const FailureGroup& group : groups) {
        sum += std::ssize(group.members);
    }
    return sum;
}

std::string detail(std::string_view label, std::string_view text) {
    return text.empty() ? "" : fmt::format("   {:<10} {}\n", fmt::format("{}:", label), printable(text));
}

std::string describe_first_seen(const FirstSeen& first, const Run& run) {
    if (first.run == run.number) {
        return "new in this run";
    }
    return fmt::format("first seen in run {} at {}{}", first.run, first.time,
                       first.commit.empty() ? "" : ", commit " + first.commit.substr(0, kIdDigits));
}

// Two lines.
std::string format_briefly(const Finding& finding, std::size_t number, const Run& run) {
    const std::string_view age = !finding.expected.empty()              ? "expected, "
                                 : finding.first_seen.run == run.number ? "new, "
                                                                        : "";
    return fmt::format("{:>2}. {}\n    {}, {}{}, {}{}: {}\n", number, printable(finding.title), finding.id, age,
                       counted(std::ssize(finding.members), "vector"),
                       finding.standing == Standing::kGuess ? "a guess" : name_of(finding.standing),
                       finding.owner.empty() ? "" : ", " + printable(finding.owner), printable(finding.condition));
}

std::string format_groups(const std::vector<FailureGroup>& groups, std::size_t most) {
    std::string text;
    for (const FailureGroup& group : std::span(groups).first(std::min(most, groups.size()))) {
        const std::string& look = group.damage.empty() ? group.message : group.damage;
        text += fmt::format("   {} {}{}, such as {} ({}){}{}\n", with_commas(std::ssize(group.members)),
                            describe_outcome(group), group.expected.empty() ? "" : ", expected",
                            group.example.substr(0, kIdDigits), name_ops(group.ops), look.empty() ? "" : ": ",
                            printable(look));
    }
    return groups.size() > most ? text + fmt::format("   and {} more kinds\n", groups.size() - most) : text;
}

}  // namespace

std::string format_finding(const Finding& finding, std::size_t number, const Run& run, const std::string& database) {
    const bool in_transfer = finding.status == Status::kFail && finding.stage.value_or(Stage::kOp) != Stage::kOp;
    std::string text = fmt::format("{}. {}\n", number, printable(finding.title));
    text += detail("condition", finding.condition);
    text += detail("fit", finding.standing == Standing::kMeasured ? "" : describe_counts(finding));
    text += detail(finding.standing == Standing::kGuess ? "tentative" : name_of(finding.standing), finding.evidence);
    text += detail("failures", fmt::format("{}{}: {} of {}", describe_outcome(finding),
                                           in_transfer ? " (a transfer, not the op)" : "",
                                           counted(std::ssize(finding.members), "vector"), name_ops(finding.ops)));
    text += detail("called at", name_call_sites(finding.call_sites));
    text += detail("blame", finding.blame ? name_of(*finding.blame) : "");
    text += detail("arguments", name_ops(finding.figures.arguments));
    text += detail("damage", finding.damage);
    text += detail("message", finding.message);
    for (const std::string& outcome : finding.other_outcomes) {
        text += detail("also", outcome);
    }
    if (finding.unlike != 0 && finding.other_outcomes.empty()) {
        text += detail("varies",
                       fmt::format("the damage or the message is different for {}", counted(finding.unlike, "vector")));
    }
    text += detail("expected", finding.expected);
    text += detail("owner", finding.owner);
    text += detail("id", fmt::format("{}, {}", finding.id, describe_first_seen(finding.first_seen, run)));
    return text + detail("rerun", rerun_line(run, finding.example, database));
}

std::string first_step(const Triage& triage) {
    const auto is_red = [](const FailureGroup& group) { return group.expected.empty(); };
    if (const auto finding = std::ranges::find_if(triage.findings, is_red); finding != triage.findings.end()) {
        return "ticket " + finding->id;
    }
    for (const auto& [groups, command] : {std::pair(&triage.unexplained, "show "), {&triage.unstable, "shrink "}}) {
        if (const auto group = std::ranges::find_if(*groups, is_red); group != groups->end()) {
            return command + group->example.substr(0, kIdDigits);
        }
    }
    return "dashboard --out site";
}

std::string format_warnings(const std::vector<WarningGroup>& warnings, std::size_t most) {
    std::string text = warnings.empty() ? "" : "Warnings:\n";
    for (const WarningGroup& group : std::span(warnings).first(std::min(most, warnings.size()))) {
        text += fmt::format("   {}, such as {} ({}): {}\n", counted(group.count, "vector"),
                            group.example.substr(0, kIdDigits), name_ops(group.ops), printable(group.warning));
    }
    return warnings.size() > most ? text + fmt::format("   and {} more kinds\n", warnings.size() - most) : text;
}

std::string format_findings(const Triage& triage, const Run& run, const std::string& database, std::size_t most) {
    std::string text;
    if (!triage.findings.empty()) {
        const auto is_news = [&](const Finding& one) {
            return one.expected.empty() && one.first_seen.run == run.number;
        };
        text += fmt::format("{} for {} of {}, {} of them new:\n", counted(std::ssize(triage.findings), "finding"),
                            with_commas(members_of(triage.findings)), counted(triage.failures, "failure"),
                            std::ranges::count_if(triage.findings, is_news));
    }
    const bool in_full = triage.findings.size() <= kMostInFull || most == SIZE_MAX;
    for (std::size_t index = 0; index < std::min(most, triage.findings.size()); ++index) {
        const Finding& finding = triage.findings[index];
        text += in_full ? "\n" + format_finding(finding, index + 1, run, database)
                        : format_briefly(finding, index + 1, run);
    }
    if (!in_full) {
        const std::size_t rest = triage.findings.size() - std::min(most, triage.findings.size());
        text += fmt::format("{}`sweep triage --all` has each in full, and `sweep show ID` has one\n",
                            rest > 0 ? fmt::format("and {} more; ", rest) : "");
    }
    most = most == SIZE_MAX ? most : kMostInFull;
    if (!triage.unexplained.empty()) {
        text +=
            fmt::format("{}Unexplained: {} that no condition separates from the passes\n{}", text.empty() ? "" : "\n",
                        counted(members_of(triage.unexplained), "failure"), format_groups(triage.unexplained, most));
    }
    if (!triage.unstable.empty()) {
        text += fmt::format(
            "{}Unstable: {} failed, then passed alone on a fresh device; `sweep shrink ID` finds the earlier vectors "
            "to blame\n{}",
            text.empty() ? "" : "\n", counted(members_of(triage.unstable), "vector"),
            format_groups(triage.unstable, most));
    }
    return text;
}

}  // namespace sweep
