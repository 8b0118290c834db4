#include "harness/cli/text/report.h"

#include <fmt/format.h>

#include <algorithm>

#include "results/reports/combinations.h"
#include "results/reports/rates.h"
#include "results/store/progress.h"

namespace sweep {
namespace {

constexpr std::size_t kMostTallyLines = 12;

using Row = std::vector<std::string>;

// A message from a device or an imported file must not steer the terminal.
std::string one_line(std::string text) {
    std::ranges::replace_if(
        text, [](unsigned char letter) { return letter < ' ' || letter == '\x7F'; }, ' ');
    return text;
}

std::string heading(const Run& run, const Rates& rates) {
    std::string text = fmt::format("Run {} on {}\n", run.number, one_line(describe_device(run)));
    Row parts{run.state == RunState::kRunning ? "unfinished (still running, or killed)"
                                              : std::string(name_of(run.state))};
    if (rates.query.where.empty() && rates.counts.total() < run.planned) {
        parts.push_back(fmt::format("{} of {} results", with_commas(rates.counts.total()), with_commas(run.planned)));
    }
    if (run.partition_count > 1) {
        parts.push_back(fmt::format("partition {}/{}", run.partition_index, run.partition_count));
    }
    const auto add = [&](std::string_view name, const std::string& value) {
        if (!value.empty()) {
            parts.push_back(fmt::format("{} {}", name, value));
        }
    };
    add("started", run.started_at);
    add("seed", std::to_string(run.seed));
    if (run.device != "model") {
        add("tt-metal", run.runtime_commit.substr(0, 12));
        add("grid", run.grid);
        add("usable L1", run.usable_l1_bytes ? with_commas(*run.usable_l1_bytes) + " bytes" : "");
    }
    add("night", run.night);
    add("commit", run.git_commit.substr(0, 12));
    add("tags", fmt::format("{}", fmt::join(run.tags, " ")));
    if (const auto verdict = run.settings.find("verdict"); verdict != run.settings.end()) {
        add("verdict", verdict->second);
    }
    add("only where", rates.query.where);
    return text + one_line(fmt::format("{}", fmt::join(parts, ", "))) + "\n";
}

std::string align(const std::vector<Row>& rows) {
    std::vector<std::size_t> widths(rows.front().size());
    for (const Row& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            widths[column] = std::max(widths[column], row[column].size());
        }
    }
    std::string text;
    for (const Row& row : rows) {
        text += fmt::format("{:<{}}", row.front(), widths.front());
        for (std::size_t column = 1; column < row.size(); ++column) {
            text += fmt::format("  {:>{}}", row[column], widths[column]);
        }
        text += '\n';
    }
    return text;
}

// The rarer statuses get a column only if the run has them.
std::string table(const Rates& rates) {
    std::vector<Status> statuses{Status::kFail};
    for (const Status status :
         {Status::kError, Status::kOutOfMemory, Status::kCrash, Status::kTimeout, Status::kInvalid, Status::kNotRun}) {
        if (status == Status::kInvalid || rates.counts.of(status) > 0) {
            statuses.push_back(status);
        }
    }
    std::vector<Row> rows{{rates.query.by, "passed", "rate"}};
    for (const Status status : statuses) {
        rows.front().emplace_back(name_of(status));
    }
    const auto add = [&](const std::string& name, const Counts& counts) {
        rows.push_back({one_line(name), with_commas(counts.passed()) + "/" + with_commas(counts.judged()),
                        format_rate(counts.passed(), counts.judged())});
        for (const Status status : statuses) {
            rows.back().push_back(with_commas(counts.of(status)));
        }
    };
    for (const auto& [name, counts] : rates.groups) {
        add(name, counts);
    }
    if (rates.groups.size() > 1) {
        add("total", rates.counts);
    }
    return align(rows);
}

std::string list(std::string_view title, const Tally& tally) {
    if (tally.empty()) {
        return {};
    }
    std::string text = fmt::format("\n{}:\n", title);
    for (const auto& [name, count] : commonest_first(tally, kMostTallyLines)) {
        text += fmt::format("{:>8}  {}\n", with_commas(count), name.empty() ? "(not given)" : one_line(name));
    }
    return text;
}

std::string list_unjudged(const std::vector<Unjudged>& groups) {
    std::string text = groups.empty() ? "" : "\nWithout a verdict:\n";
    for (const Unjudged& group : std::span(groups).first(std::min(groups.size(), kMostTallyLines))) {
        text += fmt::format("  {}\n", one_line(describe(group)));
    }
    if (groups.size() > kMostTallyLines) {
        text += fmt::format("  and {} more (see `sweep report --json`)\n", groups.size() - kMostTallyLines);
    }
    return text;
}

std::string summary(const Counts& counts) {
    std::string text = counts.judged() == 0
                           ? "No vector has a verdict"
                           : fmt::format("{} of {} passed ({})", with_commas(counts.passed()),
                                         with_commas(counts.judged()), format_rate(counts.passed(), counts.judged()));
    const auto add = [&](std::int64_t count, std::string_view words) {
        if (count > 0) {
            text += fmt::format("; {} {}", with_commas(count), words);
        }
    };
    add(counts.failed(), "failed");
    add(counts.unstable, "unstable (passed only in a fresh worker)");
    add(counts.failed() + counts.unstable - counts.red, "of these expected");
    add(counts.weak, "weak (passed on data that could not show a fault)");
    add(counts.of(Status::kInvalid), "invalid");
    add(counts.of(Status::kNotRun), "not run");
    return text;
}

}  // namespace

std::string format_report(Database& database, const Run& run, const RateQuery& query) {
    const Rates rates = count_rates(database, run.number, query);
    std::string text = heading(run, rates);
    if (!rates.groups.empty()) {
        text += "\n" + table(rates);
    }
    text += list("Invalid, because the runtime refuses them", rates.runtime_rules);
    text += list("Invalid, by policy", rates.policy_rules);
    text += list("Not run", rates.not_run_reasons);
    text += list("Warnings", rates.warnings);
    text += list("Expected failures", rates.expected_failures);
    text += list("Unexpected passes (expected to fail)", rates.unexpected_passes);
    text += list_unjudged(rates.unjudged) + "\n";
    for (const std::string& note : run_notes(database, run.number)) {
        text += fmt::format("note: {}\n", one_line(note));
    }
    if (const auto [judged, unjudged] = combinations_in(database, run.number); !judged.empty() && query.where.empty()) {
        text += fmt::format("{} of the selection's {} combinations of forms were judged{}\n",
                            with_commas(std::ssize(judged)), with_commas(std::ssize(judged) + std::ssize(unjudged)),
                            unjudged.empty() ? "" : " (`sweep report --combinations` lists them)");
    }
    if (const RunTotals totals = run.device == "model" ? RunTotals() : totals_of(database, run.number);
        totals.kernels_reported > 0) {
        text += fmt::format("{} of {} vectors found their kernels ready\n", with_commas(totals.kernels_ready),
                            with_commas(totals.kernels_reported));
    }
    return text + summary(rates.counts) +
           (run.device == "model" && rates.counts.judged() > 0
                ? "; on the built-in model, which says nothing about TT-NN\n"
                : "\n");
}

}  // namespace sweep
