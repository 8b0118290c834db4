// A job summary. It has no part that grows with the results, so it stays far below GitHub's limit of 1 MiB.
#include <fmt/format.h>

#include <algorithm>

#include "results/compare/diff_report.h"
#include "results/exchange/export.h"
#include "results/exchange/markdown_text.h"
#include "results/reports/rates.h"

namespace sweep {
namespace {

constexpr std::size_t kMostListed = 10;

std::string rate_of(const Counts& counts) {
    return fmt::format("{} ({} of {})", format_rate(counts.passed(), counts.judged()), with_commas(counts.passed()),
                       with_commas(counts.judged()));
}

std::string heading(const Export& job, const Counts& counts) {
    const Run& run = job.run;
    std::string text = fmt::format("## Sweep run {}{}: {} passed\n\nOn {}.\n\n", run.number,
                                   run.night.empty() ? "" : ", " + markdown_plain(run.night), rate_of(counts),
                                   markdown_plain(describe_device(run)));
    if (run.state != RunState::kFinished) {
        text += "**The run is unfinished.**\n\n";
    }
    text += fmt::format("Failed: {}. Unexpected or unstable: {}. Invalid: {}. Not run: {}.\n\n",
                        with_commas(counts.failed()), with_commas(counts.red), with_commas(counts.of(Status::kInvalid)),
                        with_commas(counts.of(Status::kNotRun)));
    const std::vector<std::string> notes = run_notes(job.database, run.number);
    // The last notes are those that a merge leaves about missing parts.
    for (const std::string& note : std::span(notes).last(std::min(notes.size(), kMostListed))) {
        text += fmt::format("> Note: {}\n\n", markdown_plain(note));
    }
    return text;
}

std::string list_unjudged(const std::vector<Unjudged>& groups) {
    if (groups.empty()) {
        return {};
    }
    std::string text = "### Without a verdict\n\n";
    for (const Unjudged& group : std::span(groups).first(std::min(groups.size(), kMostListed))) {
        text += fmt::format("- {}\n", markdown_plain(describe(group)));
    }
    return text + (groups.size() > kMostListed ? "\n`sweep report --json` has the rest.\n\n" : "\n");
}

std::string what_changed(const Export& job, const Triage& findings) {
    const std::optional<Run> base = previous_run(job.database, job.run);
    if (!base) {
        return {};
    }
    const Diff diff = diff_runs(job.database, *base, job.run);
    std::string text = fmt::format("### Since run {}\n\n- {}\n", base->number, describe_rates(diff));
    for (std::size_t index = 0; index < diff.changes.size(); ++index) {
        const auto kind = static_cast<ChangeKind>(index);
        if (!diff.of(kind).empty()) {
            text += fmt::format("- {}: {}\n", words_of(kind), with_commas(std::ssize(diff.of(kind))));
        }
        for (const Change& change : std::span(diff.of(kind)).first(std::min(diff.of(kind).size(), kMostListed))) {
            if (!change.ranges.empty()) {
                text +=
                    fmt::format("  - {}, {}\n", markdown_code(describe_call(change)), markdown_plain(change.detail));
            }
        }
        if (kind == ChangeKind::kNewlyFailing) {
            const std::vector<NewFailures> groups = group_new_failures(diff, findings);
            for (const NewFailures& group : std::span(groups).first(std::min(groups.size(), kMostListed))) {
                text += fmt::format(
                    "  - {} new{}: {}, {}\n", with_commas(std::ssize(group.ids)), group.expected ? ", expected" : "",
                    markdown_plain(group.title.empty() ? group.outcome : group.title),
                    group.condition.empty() ? "unexplained" : "where " + markdown_code(group.condition));
            }
        }
    }
    return text + '\n';
}

std::string list_findings(const Export& job, const Triage& triage) {
    if (triage.failures == 0) {
        return {};
    }
    std::string text = "### Findings\n\n";
    const auto add = [&](const FailureGroup& group, const std::string& title, const std::string& cause) {
        text +=
            fmt::format("1. **{}**{}: {}\n", markdown_plain(title), group.expected.empty() ? "" : " (expected)", cause);
        for (const std::string& line :
             {markdown_plain(group.damage.empty() ? group.message : group.damage),
              markdown_plain("ops: " + name_ops(group.ops)),
              markdown_code(rerun_line(job.run, group.example, job.database.getFilename()))}) {
            text += line.empty() ? "" : fmt::format("   - {}\n", line);
        }
    };
    for (const Finding& finding : std::span(triage.findings).first(std::min(triage.findings.size(), kMostListed))) {
        add(finding, finding.title, markdown_plain(describe_counts(finding)));
    }
    for (const FailureGroup& group :
         std::span(triage.unexplained).first(std::min(triage.unexplained.size(), kMostListed))) {
        add(group, describe_outcome(group), with_commas(std::ssize(group.members)) + " unexplained");
    }
    if (std::max(triage.findings.size(), triage.unexplained.size()) > kMostListed) {
        text += "\n`sweep triage` has the rest.\n";
    }
    return text + '\n';
}

std::string table_of_ops(Rates rates) {
    std::ranges::stable_sort(rates.groups, {}, [](const auto& group) { return -group.second.failed(); });
    std::string text = "### By op\n\n| op | pass rate | failed | invalid | not run |\n|---|--:|--:|--:|--:|\n";
    for (const auto& [op, counts] : rates.groups) {
        text += fmt::format("| {} | {} | {} | {} | {} |\n", markdown_code(op), rate_of(counts),
                            with_commas(counts.failed()), with_commas(counts.of(Status::kInvalid)),
                            with_commas(counts.of(Status::kNotRun)));
    }
    return text;
}

}  // namespace

void write_markdown(const Export& job) {
    const Rates rates = count_rates(job.database, job.run.number);
    const Triage findings = triage(job.database, job.run.number);
    job.print(heading(job, rates.counts) + list_unjudged(rates.unjudged) + what_changed(job, findings) +
              list_findings(job, findings) + table_of_ops(rates));
}

}  // namespace sweep
