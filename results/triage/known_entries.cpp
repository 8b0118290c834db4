#include "results/triage/known_entries.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "shard_spec/error.h"
#include "sweeps/json_input.h"

namespace sweep {
namespace {

Json entry_for(Database& database, std::int64_t run, const Finding& finding) {
    // "Every vector" was said of the ops that ran, and must not excuse the others.
    const std::string where =
        finding.words.empty() ? fmt::format("op IN ('{}')", fmt::join(finding.ops, "', '")) : finding.condition;
    const std::string& look = finding.damage.empty() ? finding.message : finding.damage;
    Json entry{{"where", where}, {"reason", describe_outcome(finding) + (look.empty() ? "" : ": " + look)}};
    // The entry excuses no other status or stage than the finding's, unless its own members differ.
    bool one_status = true;
    bool one_stage = finding.stage.has_value();
    const auto compare = [&](const StoredResult& stored) {
        if (std::ranges::binary_search(finding.members, stored.vector.key)) {
            one_status = one_status && stored.result.status == finding.status;
            one_stage = one_stage && stored.result.stage == finding.stage;
        }
    };
    for_each_result(database, run, compare, fmt::format("status != 'pass' AND ({})", where));
    if (one_status) {
        entry["status"] = name_of(finding.status);
    }
    if (one_stage && finding.stage) {
        entry["stage"] = name_of(*finding.stage);
    }
    return entry;
}

bool excuses_the_same(const Json& left, const Json& right) {
    return left.is_object() && std::ranges::all_of(std::array{"where", "status", "stage"}, [&](const char* key) {
               return left.value(key, Json()) == right.value(key, Json());
           });
}

// Through a second file, so that a full disk leaves the user's entries as they were.
void replace_file(const std::filesystem::path& path, const std::string& text) {
    const std::filesystem::path target = std::filesystem::weakly_canonical(path);
    const std::filesystem::path draft = target.string() + ".new";
    std::ofstream file(draft);
    file << text;
    file.close();
    if (!file) {
        std::error_code ignored;
        std::filesystem::remove(draft, ignored);
        throw InputError(fmt::format("cannot write {}", quote(path.string())));
    }
    std::filesystem::rename(draft, target);
}

}  // namespace

std::size_t write_known_entries(const std::filesystem::path& path, Database& database, std::int64_t run,
                                const Triage& triage, const std::string& ticket) {
    constexpr std::size_t kMaxFileBytes = std::size_t{16} << 20U;
    Json file = Json::object();
    Json entries = Json::array();
    if (std::filesystem::exists(path)) {
        read_json_file(path, kMaxFileBytes, [&](const Json& json) {
            expect_keys(json, "the file of known issues", {"skip", "expected_failures"});
            file = json;
            if (const Json* listed = optional_key(json, "expected_failures")) {
                entries = as_array(*listed, "expected_failures");
            }
        });
    }
    const std::size_t before = entries.size();
    for (const Finding& finding : triage.findings) {
        if (!finding.expected.empty()) {
            continue;
        }
        Json entry = entry_for(database, run, finding);
        if (std::ranges::none_of(entries, [&](const Json& other) { return excuses_the_same(other, entry); })) {
            entry["ticket"] = ticket;
            entries.push_back(std::move(entry));
        }
    }
    file["expected_failures"] = entries;
    if (entries.size() > before || !std::filesystem::exists(path)) {
        replace_file(path, file.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
    }
    return entries.size() - before;
}

}  // namespace sweep
