#include "results/triage/owners.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <unordered_map>

#include "results/conditions/known_issues.h"
#include "shard_spec/error.h"
#include "sweeps/json/json_input.h"
#include "sweeps/json/json_records.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {

Owners::Owners(const std::filesystem::path& path) {
    if (path.empty()) {
        return;
    }
    const auto take = [&](const Json& entry, const RecordPlace& /*place*/) {
        expect_keys(entry, "entry", {"where", "owner"});
        conditions_.add(as_text(required_key(entry, "an entry", "where"), "where"));
        names_.push_back(as_text(required_key(entry, "an entry", "owner"), "owner"));
    };
    const Json outline = read_json_records(path, take, {.max_bytes = kMaxKnownIssuesBytes});
    const auto is_entry = [](const Json& item) { return item.is_object(); };
    if (!outline.is_object() || outline.size() != 1 || !outline.contains("owners") || !outline["owners"].is_array() ||
        !std::all_of(outline["owners"].begin(), outline["owners"].end(), is_entry)) {
        throw InputError(path.string() + R"(: a file of owners is {"owners": [{"where": SQL, "owner": NAME}, ...]})");
    }
}

void Owners::assign(Database& database, std::int64_t run, Triage& triage) const {
    if (names_.empty()) {
        return;
    }
    const Run stored_run = find_run(database, run);
    const RunFacts facts{stored_run.device, stored_run.chip, stored_run.runtime, stored_run.arch, stored_run.platform};
    std::unordered_map<VectorKey, std::string_view> owner_of;
    const auto look_up = [&](const StoredResult& stored) {
        const auto holding = conditions_.holding(parse_vector_text(stored.vector.json), facts, stored.result);
        if (!holding.empty()) {
            owner_of[stored.vector.key] = names_[holding.front()];
        }
    };
    for_each_result(database, run, look_up, "status NOT IN ('pass', 'invalid', 'not_run') OR unstable");
    const auto choose = [&](FailureGroup& group) {
        std::map<std::string_view, std::int64_t> counts;
        for (const VectorKey key : group.members) {
            ++counts[owner_of[key]];
        }
        group.owner = std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
    };
    std::ranges::for_each(triage.findings, choose);
    std::ranges::for_each(triage.unexplained, choose);
    std::ranges::for_each(triage.unstable, choose);
}

}  // namespace sweep
