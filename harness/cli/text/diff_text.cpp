#include "harness/cli/text/diff_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "results/reports/rates.h"

namespace sweep {
namespace {

std::string name_run(const Run& run) {
    return printable(fmt::format("run {}{}, {}{}", run.number, run.night.empty() ? "" : " (" + run.night + ")",
                                 describe_device(run), run.state == RunState::kFinished ? "" : ", unfinished"));
}

std::string format_group(const NewFailures& group, const Run& run, const std::string& database) {
    std::string text = fmt::format("  {} new{}  {}\n", with_commas(std::ssize(group.ids)),
                                   group.expected ? ", expected" : "", printable(group.outcome));
    const auto add = [&](std::string_view label, const std::string& value) {
        text += value.empty() ? "" : fmt::format("      {}: {}\n", label, printable(value));
    };
    add("finding", group.id.empty() ? "" : group.id + " " + group.title);
    add("cause", group.counts.empty() ? "unexplained" : group.counts);
    add("where", group.condition);
    add("damage", group.damage);
    add("ops", name_ops(group.ops));
    add("rerun", rerun_line(run, group.example, database));
    return text;
}

std::string and_more(std::size_t total, std::size_t most, std::string_view what) {
    return total > most ? fmt::format("  and {} more{}; --json has them all\n", total - most, what) : "";
}

}  // namespace

std::string format_diff(const Diff& diff, const std::vector<NewFailures>& groups, const std::string& database,
                        std::size_t most) {
    const bool has_base = diff.base.number != 0;
    std::string text =
        has_base
            ? fmt::format("{}\nagainst {}\n{}\n", name_run(diff.run), name_run(diff.base), describe_rates(diff))
            : fmt::format("run {} is the first of its series with these vectors: there is nothing to compare it with\n",
                          diff.run.number);
    if (has_base && diff.newly_run > 0) {
        text += fmt::format("judged in run {} alone: {}\n", diff.run.number, with_commas(diff.newly_run));
    }
    for (std::size_t index = 0; index < diff.changes.size(); ++index) {
        const auto kind = static_cast<ChangeKind>(index);
        const std::vector<Change>& changes = diff.of(kind);
        if (changes.empty()) {
            continue;
        }
        text += fmt::format("\n{}: {}", words_of(kind), with_commas(std::ssize(changes)));
        if (kind == ChangeKind::kNewlyFailing) {
            text += fmt::format(", of which {} unexpected\n", with_commas(diff.new_unexpected_failures()));
            for (const NewFailures& group : std::span(groups).first(std::min(most, groups.size()))) {
                text += format_group(group, diff.run, database);
            }
            text += and_more(groups.size(), most, " groups");
            continue;
        }
        text += '\n';
        for (const Change& change : std::span(changes).first(std::min(most, changes.size()))) {
            const bool of_accuracy = kind >= ChangeKind::kLessAccurate && kind <= ChangeKind::kCheaper;
            text += fmt::format("  {} {}  {}\n", printable(of_accuracy ? describe_call(change) : change.op),
                                change.id.substr(0, 8), printable(change.detail));
        }
        text += and_more(changes.size(), most, "");
    }
    return diff.compared > 0 && std::ranges::all_of(diff.changes, &std::vector<Change>::empty)
               ? text + "nothing changed\n"
               : text;
}

}  // namespace sweep
