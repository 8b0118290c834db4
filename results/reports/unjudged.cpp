#include "results/reports/unjudged.h"

#include <fmt/format.h>

#include <algorithm>

#include "results/reports/rates.h"
#include "results/reports/wording.h"

namespace sweep {
namespace {

using JudgedCell = std::pair<const std::pair<std::string, std::string>, JudgedCounts>;
using Cells = std::vector<const JudgedCell*>;

std::string_view words_of(std::optional<NotRunCause> cause) {
    constexpr std::array<std::string_view, kNames<NotRunCause>.size()> kWords{
        "the budget ran out", "a limit of the simulator", "held back after crashes or hangs",
        "the device failed",  "the harness failed",       "a limit of the model"};
    return cause ? kWords.at(static_cast<std::size_t>(*cause)) : "no cause given";
}

Unjudged sum_of(const Cells& cells, const std::string& name) {
    Unjudged group{.name = name};
    for (const JudgedCell* cell : cells) {
        group.ops.insert(cell->first.first);
        group.dtypes.insert(cell->first.second);
        group.counts.judged += cell->second.judged;
        for (const auto& [cause, count] : cell->second.not_run) {
            group.counts.not_run[cause] += count;
        }
    }
    return group;
}

}  // namespace

std::int64_t JudgedCounts::legal() const {
    std::int64_t total = judged;
    for (const auto& [cause, count] : not_run) {
        total += count;
    }
    return total;
}

std::string describe(const Unjudged& group) {
    const JudgedCounts& counts = group.counts;
    std::vector<std::string> causes;
    causes.reserve(counts.not_run.size());
    for (const auto& [cause, count] : counts.not_run) {
        causes.push_back(
            fmt::format("{}{}", words_of(cause), counts.not_run.size() > 1 ? ": " + with_commas(count) : ""));
    }
    return fmt::format("{}: {} of {} judged ({})", group.name, with_commas(counts.judged), with_commas(counts.legal()),
                       fmt::join(causes, "; "));
}

void UnjudgedTally::add(const std::string& op, const std::string& dtype, const Result& result) {
    if (result.status != Status::kInvalid) {
        JudgedCounts& counts = cells_[{op, dtype}];
        ++(has_verdict(result.status) ? counts.judged : counts.not_run[result.not_run_cause]);
    }
}

std::vector<Unjudged> UnjudgedTally::groups() const {
    std::map<std::string, Cells> by_op;
    std::map<std::string, Cells> by_dtype;
    for (const JudgedCell& cell : cells_) {
        by_op[cell.first.first].push_back(&cell);
        by_dtype[cell.first.second].push_back(&cell);
    }
    std::vector<Unjudged> groups;
    std::set<const JudgedCell*> named;
    for (const bool partly : {false, true}) {
        const auto has_gap = [&](const JudgedCell* cell) {
            return !cell->second.not_run.empty() && (cell->second.judged > 0) == partly;
        };
        const auto is_left = [&](const JudgedCell* cell) { return has_gap(cell) && !named.contains(cell); };
        const auto add_whole = [&](const std::map<std::string, Cells>& axis) {
            for (const auto& [name, cells] : axis) {
                if (std::ranges::all_of(cells, has_gap) && std::ranges::any_of(cells, is_left)) {
                    groups.push_back(sum_of(cells, name));
                    named.insert(cells.begin(), cells.end());
                }
            }
        };
        add_whole(by_dtype);
        add_whole(by_op);
        for (const auto& [dtype, cells] : by_dtype) {
            Cells left;
            std::ranges::copy_if(cells, std::back_inserter(left), is_left);
            if (!left.empty()) {
                Unjudged& group = groups.emplace_back(sum_of(left, dtype));
                group.name += " in " + name_ops({group.ops.begin(), group.ops.end()});
            }
        }
    }
    return groups;
}

std::int64_t count_lost(Database& database, std::int64_t run) {
    return database
        .execAndGet(fmt::format("SELECT count(*) FROM results WHERE run = {} AND status = 'not_run' AND "
                                "not_run_cause IN ('harness', 'device')",
                                run))
        .getInt64();
}

}  // namespace sweep
