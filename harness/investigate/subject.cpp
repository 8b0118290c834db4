#include "harness/investigate/subject.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "results/reports/rates.h"
#include "results/reports/wording.h"
#include "results/store/probes.h"
#include "shard_spec/error.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {

Subject find_subject(Database& database, std::string_view id_prefix, std::optional<std::int64_t> run) {
    StoredVector stored = find_vector(database, id_prefix);
    std::vector<StoredResult> history = history_of(database, stored.key);
    std::optional<Result> result;
    std::optional<std::int64_t> number = run;
    for (const StoredResult& entry : history) {
        if (run ? entry.run == *run : !result || entry.result.went_wrong() || !result->went_wrong()) {
            result = entry.result;
            number = entry.run;
        }
    }
    if (const std::optional<ProbeResult> probe = result ? std::nullopt : find_probe(database, stored.key, run)) {
        result = probe->result;
        number = probe->run;
    }
    Run found = find_run(database, number);
    if (!result && !history.empty()) {
        throw InputError(fmt::format("run {} does not have the vector {}; run {} does", found.number,
                                     command_id(stored.id), history.back().run));
    }
    Vector vector = parse_vector_text(stored.json);
    return {std::move(stored), std::move(vector), std::move(history), std::move(found), std::move(result)};
}

std::vector<Vector> taken_before(Database& database, const Subject& subject) {
    if (!subject.result || !subject.result->worker || !subject.result->position) {
        return {};
    }
    std::vector<Vector> vectors;
    for (const std::string& json :
         vectors_before(database, subject.run.number, *subject.result->worker, *subject.result->position)) {
        vectors.push_back(parse_vector_text(json));
    }
    return vectors;
}

const Chip& chip_of(const Run& run) {
    const auto found = std::ranges::find(chips(), run.chip, &Chip::name);
    return found == chips().end() ? chips().front() : *found;
}

RuleBook rules_like(const Run& run, RuleBook rules) {
    if (const auto allow = run.settings.find("allow"); allow != run.settings.end()) {
        std::istringstream names(allow->second);
        for (std::string name; std::getline(names, name, ',');) {
            rules.allowed.insert(name);
        }
    }
    return rules;
}

std::string command_id(std::string_view id) {
    return std::string(id.substr(0, 12));
}

std::string database_flag(const std::string& database) {
    return database == kDefaultDatabase ? "" : " --db " + shell_word(database);
}

std::string describe_status(const Result& result) {
    return describe_outcome(result.status, result.stage) + (result.unstable ? " (unstable)" : "") +
           (result.weak ? " (weak)" : "");
}

std::string describe_placement(const Placement& placement) {
    if (!placement.is_sharded()) {
        return "interleaved in " + to_string(placement.memory);
    }
    return fmt::format("{}: {} shard{} of {}x{} ({} down, {} across{}), {} bytes of {}", to_string(placement.memory),
                       with_commas(placement.shard_count()), placement.shard_count() == 1 ? "" : "s",
                       placement.shard.height, placement.shard.width, placement.shards_down, placement.shards_across,
                       placement.is_uneven() ? ", uneven" : "", with_commas(placement.shard_bytes()),
                       placement.memory.buffer == Buffer::kL1 ? "L1 a core" : "DRAM a bank");
}

}  // namespace sweep
