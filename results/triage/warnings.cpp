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
        WarningGroup& group =
            by_text.try_emplace(text, WarningGroup{text, 0, {op}, query.getColumn(3).getString()}).first->second;
        if (group.ops.back() != op) {
            group.ops.push_back(op);
        }
        group.count += query.getColumn(2).getInt64();
    }
    std::vector<WarningGroup> groups;
    std::ranges::transform(by_text, std::back_inserter(groups), [](const auto& entry) { return entry.second; });
    std::ranges::stable_sort(groups, std::greater{}, &WarningGroup::count);
    return groups;
}

}  // namespace sweep
