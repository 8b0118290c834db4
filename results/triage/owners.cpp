#include "results/triage/owners.h"

#include <nlohmann/json.hpp>

#include "results/conditions/known_issues.h"
#include "results/triage/failure.h"
#include "shard_spec/error.h"
#include "sweeps/json/json_input.h"
#include "sweeps/json/json_records.h"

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
    const Run stored = find_run(database, run);
    const RunFacts facts{stored.device, stored.chip, stored.runtime, stored.arch, stored.platform};
    const Failures failures = failures_of(database, run);
    const auto owner_of = [&](const Failure& failure) {
        const std::vector<std::size_t> holding = conditions_.holding(failure.vector, facts, failure.result);
        return holding.empty() ? "" : names_[holding.front()];
    };
    const auto choose = [&](FailureGroup& group) {
        group.owner = largest_of(group_by(members_of(failures, group.members), owner_of)).first;
    };
    std::ranges::for_each(triage.findings, choose);
    std::ranges::for_each(triage.unexplained, choose);
    std::ranges::for_each(triage.unstable, choose);
}

}  // namespace sweep
