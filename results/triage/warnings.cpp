#include <algorithm>
#include <map>

#include "results/triage/triage.h"

namespace sweep {

std::vector<WarningGroup> warnings_of(Database& database, std::int64_t run) {
    SQLite::Statement query(database,
                            "SELECT warning, op, count(*), min(id) FROM facts WHERE run = ? AND warning IS NOT NULL "
                            "GROUP BY op, warning ORDER BY op, warning");
    query.bind(1, run);
    std::map<std::string, WarningGroup> by_text;
    while (query.executeStep()) {
        const std::string text = mask_numbers(query.getColumn(0).getString());
        const std::string op = query.getColumn(1).getString();
        WarningGroup& group = by_text[text];
        if (group.ops.empty()) {
            group = {.warning = text, .example = query.getColumn(3).getString()};
        }
        if (group.ops.empty() || group.ops.back() != op) {
            group.ops.push_back(op);
        }
        group.count += query.getColumn(2).getInt64();
    }
    std::vector<WarningGroup> groups;
    groups.reserve(by_text.size());
    for (auto& [text, group] : by_text) {
        groups.push_back(std::move(group));
    }
    std::ranges::stable_sort(groups, std::greater{}, &WarningGroup::count);
    return groups;
}

}  // namespace sweep
