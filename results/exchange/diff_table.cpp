#include "results/exchange/diff_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "results/compare/diff_report.h"
#include "results/exchange/markdown_text.h"
#include "results/reports/accuracy_report.h"
#include "results/reports/rates.h"
#include "results/store/accuracy_json.h"

namespace sweep {
namespace {

// GitHub takes 65,536 characters in a comment.
constexpr std::size_t kMostTableRows = 200;
// With more calls than this, only those that changed get a row.
constexpr std::size_t kFewCalls = 30;

using CallName = std::array<std::string, 4>;

struct TableRow {
    const AccuracyRow* before = nullptr;
    const AccuracyRow* after = nullptr;
    bool has_changed = false;
    // Empty where an output has changed and the two cannot be compared.
    std::optional<std::pair<std::int64_t, std::int64_t>> better_and_worse{{0, 0}};
};

template <typename Figure>
std::string before_and_after(const TableRow& row, const Figure& figure) {
    const std::string before = figure(row.before->result);
    const std::string after = figure(row.after->result);
    return before == after ? after : fmt::format("{} → **{}**", before, after);
}

std::string ulp_cell(std::optional<double> ulps) {
    return ulps ? fmt::format("{:.3g}", *ulps) : "–";
}

std::string count_cell(std::optional<std::int64_t> count) {
    return count ? with_commas(*count) : "–";
}

std::string format_table_row(const TableRow& row, const Run& run, bool has_times) {
    const AccuracyRow& call = *row.after;
    const std::string scalars = describe_params(call.params);
    std::vector<std::string> cells{
        markdown_plain(call.op + (scalars.empty() ? "" : "(" + scalars + ")")),
        markdown_plain(call.dtype + (call.output_dtype.empty() ? "" : " to " + call.output_dtype)),
        markdown_plain(target_name(run)),
        before_and_after(row, [](const Result& one) { return std::string(name_of(one.status)); }),
        before_and_after(row, [](const Result& one) { return ulp_cell(one.max_ulp_error); }),
        before_and_after(row,
                         [](const Result& one) {
                             return ulp_cell(parse_accuracy(one.accuracy).value_or(Accuracy{}).mean_ulp_error);
                         }),
        before_and_after(row, [](const Result& one) { return count_cell(one.lost); }),
        row.better_and_worse ? with_commas(row.better_and_worse->first) : "–",
        row.better_and_worse ? with_commas(row.better_and_worse->second) : "–",
        before_and_after(row, [](const Result& one) { return count_cell(one.instructions_per_tile); })};
    if (has_times) {
        cells.push_back(before_and_after(row, [](const Result& one) { return count_cell(one.warm_op_us); }));
    }
    return fmt::format("| {} |\n", fmt::join(cells, " | "));
}

}  // namespace

std::string diff_table(Database& database, const Diff& diff, const std::string& command) {
    const std::vector<AccuracyRow> before =
        diff.base.number == 0 ? std::vector<AccuracyRow>{} : accuracy_rows(database, diff.base.number);
    const std::vector<AccuracyRow> after = accuracy_rows(database, diff.run.number);
    std::map<CallName, TableRow> rows;
    for (const auto& [list, side] : {std::pair(&before, &TableRow::before), {&after, &TableRow::after}}) {
        for (const AccuracyRow& one : *list) {
            rows[{one.op, one.dtype, one.output_dtype, one.params}].*side = &one;
        }
    }
    std::erase_if(rows,
                  [](const auto& entry) { return entry.second.before == nullptr || entry.second.after == nullptr; });
    std::string kinds;
    for (std::size_t index = 0; index < diff.changes.size(); ++index) {
        const auto kind = static_cast<ChangeKind>(index);
        kinds += diff.of(kind).empty()
                     ? ""
                     : fmt::format("- {}: {}\n", words_of(kind), with_commas(std::ssize(diff.of(kind))));
        for (const Change& change : diff.of(kind)) {
            const auto found = rows.find({change.op, change.dtype, change.output_dtype, change.params});
            if (found == rows.end()) {
                continue;
            }
            TableRow& row = found->second;
            row.has_changed = true;
            // A call's figures are those of one vector, but for slices, whose outputs are not kept.
            if (kind == ChangeKind::kOutputChanged && (change.key == row.after->key || row.after->covered)) {
                row.better_and_worse =
                    change.inputs ? std::optional(std::pair(change.inputs->better.count, change.inputs->worse.count))
                                  : std::nullopt;
            }
        }
    }
    const bool has_times = diff.run.platform == "card" && std::ranges::any_of(after, [](const AccuracyRow& one) {
                               return one.result.warm_op_us.has_value();
                           });
    std::string table;
    std::size_t shown = 0;
    for (const auto& [name, row] : rows) {
        if ((row.has_changed || rows.size() <= kFewCalls) && shown < kMostTableRows) {
            table += format_table_row(row, diff.run, has_times);
            ++shown;
        }
    }
    std::string text = diff.base.number == 0
                           ? fmt::format("### Run {} has no earlier run to be compared with\n\n", diff.run.number)
                           : fmt::format("### Run {} against run {}\n\n", diff.run.number, diff.base.number);
    text += fmt::format("On {}.\n\n", markdown_plain(describe_device(diff.run)));
    if (shown > 0) {
        text += fmt::format(
            "| op | dtype | chip | status | largest ULP error | mean ULP error | results lost | inputs better | inputs "
            "worse | "
            "instructions a tile |{}\n|---|---|---|---|--:|--:|--:|--:|--:|--:|{}\n{}\n",
            has_times ? " µs on the card |" : "", has_times ? "--:|" : "", table);
        text +=
            "A cell is before → **after**, or one figure if it is the same. Instructions are the math thread's, "
            "counted from the compiled kernel.\n\n";
    }
    const auto unchanged = std::ranges::count(rows, false, [](const auto& entry) { return entry.second.has_changed; });
    if (rows.size() > shown) {
        text += fmt::format("Of {} calls, {} did not change, and {} are not shown.\n\n", rows.size(), unchanged,
                            rows.size() - shown);
    }
    return fmt::format("{}- {}\n{}\nMade with {}\n", text, describe_rates(diff), kinds, markdown_code(command));
}

}  // namespace sweep
