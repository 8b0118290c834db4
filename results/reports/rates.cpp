#include "results/reports/rates.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "results/conditions/run_condition.h"
#include "results/store/binding.h"
#include "shard_spec/error.h"

namespace sweep {
namespace {

std::string checked_column(Database& database, const std::string& name) {
    std::vector<std::string> columns;
    for (SQLite::Statement query(database, "SELECT name FROM pragma_table_info('facts')"); query.executeStep();) {
        columns.push_back(query.getColumn(0).getString());
    }
    return columns.at(index_of_name("fact", name, std::vector<std::string_view>(columns.begin(), columns.end())));
}

// Texts that differ only in their numbers become one. A text that stands alone keeps its numbers.
Tally merge_alike(const Tally& tally) {
    std::map<std::string, Tally> alike;
    for (const auto& [text, count] : tally) {
        alike[mask_numbers(text)][text.substr(0, text.find('\n'))] += count;
    }
    Tally merged;
    for (const auto& [masked, texts] : alike) {
        for (const auto& [text, count] : texts) {
            merged[texts.size() == 1 ? text : masked] += count;
        }
    }
    return merged;
}

void tally_texts(Rates& rates, const Result& result) {
    if (result.status == Status::kInvalid) {
        ++(result.rule_kind == "policy" ? rates.policy_rules : rates.runtime_rules)[result.rule];
    } else if (result.status == Status::kNotRun) {
        ++rates.not_run_reasons[result.message];
    } else if (!result.expected.empty()) {
        ++(result.went_wrong() ? rates.expected_failures : rates.unexpected_passes)[result.expected];
    }
    if (!result.warning.empty()) {
        ++rates.warnings[result.warning];
    }
}

// Integers sort before texts and by value, as they do in SQL.
FactValue group_value(const SQLite::Column& column) {
    if (column.isNull()) {
        return {};
    }
    if (column.isInteger()) {
        return column.getInt64();
    }
    return column.isFloat() ? FactValue{column.getDouble()} : FactValue{column.getString()};
}

std::string group_name(const FactValue& value) {
    return std::visit(
        []<typename Held>(const Held& held) {
            if constexpr (std::is_same_v<Held, std::monostate>) {
                return std::string("none");
            } else {
                return fmt::format("{}", held);
            }
        },
        value);
}

}  // namespace

std::int64_t Counts::total() const {
    return std::accumulate(by_status.begin(), by_status.end(), std::int64_t{0});
}

void Counts::add(const Result& result) {
    ++by_status.at(static_cast<std::size_t>(result.status));
    red += result.is_red() ? 1 : 0;
    unstable += result.unstable && result.status == Status::kPass ? 1 : 0;
    weak += result.weak ? 1 : 0;
}

std::vector<std::pair<std::string, std::int64_t>> commonest_first(const Tally& tally, std::size_t most) {
    std::vector<std::pair<std::string, std::int64_t>> entries(tally.begin(), tally.end());
    std::ranges::stable_sort(entries, std::greater{}, [](const auto& entry) { return entry.second; });
    if (entries.size() > most + 1) {
        std::int64_t others = 0;
        for (; entries.size() > most; entries.pop_back()) {
            others += entries.back().second;
        }
        entries.emplace_back("others (see `sweep report --json`)", others);
    }
    return entries;
}

Rates count_rates(Database& database, std::int64_t run, const RateQuery& query) {
    Rates rates{.query = query};
    if (query.by != RateQuery{}.by) {
        rates.query.by = checked_column(database, query.by);
    }
    if (!query.where.empty()) {
        check_run_condition(database, run, query.where);
    }
    SQLite::Statement rows(database, fmt::format("SELECT status, unstable, weak, rule, rule_kind, warning, expected, "
                                                 "iif(status = 'not_run', message, NULL), not_run_cause, op, dtype, "
                                                 "\"{}\" FROM facts "
                                                 "WHERE run = {} AND ({}\n)",
                                                 rates.query.by, run, query.where.empty() ? "1" : query.where));
    std::map<FactValue, Counts> groups;
    UnjudgedTally unjudged;
    std::string op;
    std::string dtype;
    for (Result result; rows.executeStep();) {
        read_row(rows, result.status, result.unstable, result.weak, result.rule, result.rule_kind, result.warning,
                 result.expected, result.message, result.not_run_cause, op, dtype);
        unjudged.add(op, dtype, result);
        rates.counts.add(result);
        groups[group_value(rows.getColumn(rows.getColumnCount() - 1))].add(result);
        tally_texts(rates, result);
    }
    for (const auto& [value, counts] : groups) {
        rates.groups.emplace_back(group_name(value), counts);
    }
    rates.unjudged = unjudged.groups();
    rates.not_run_reasons = merge_alike(rates.not_run_reasons);
    rates.warnings = merge_alike(rates.warnings);
    return rates;
}

std::string with_commas(std::int64_t count) {
    return fmt::format("{}", fmt::group_digits(count));
}

std::string format_rate(std::int64_t passed, std::int64_t judged) {
    if (judged == 0) {
        return "-";
    }
    const double percent = 100.0 * static_cast<double>(passed) / static_cast<double>(judged);
    return fmt::format("{:.1f}%", passed == 0 || passed == judged ? percent : std::clamp(percent, 0.1, 99.9));
}

}  // namespace sweep
