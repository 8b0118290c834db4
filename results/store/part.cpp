#include "results/store/part.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "results/exchange/result_json.h"
#include "results/reports/unjudged.h"
#include "results/store/store.h"
#include "shard_spec/error.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

constexpr int kMaxParts = 100'000;

void check_rows(Part& part) {
    const Run& run = part.run;
    if (run.partition_index < 1 || run.partition_index > run.partition_count || run.partition_count > kMaxParts ||
        run.planned < 0 || run.planned > std::numeric_limits<std::int32_t>::max()) {
        throw InputError(fmt::format("run {} claims to be part {}/{}, with {} results", run.number, run.partition_index,
                                     run.partition_count, run.planned));
    }
    for_each_result(*part.database, run.number, [&](const StoredResult& stored) {
        try {
            if (id_text(vector_id(parse_vector_text(stored.vector.json))) != stored.vector.id) {
                throw InputError("its id is not the hash of its JSON");
            }
            parse_result(result_json(run, stored));  // It is held to what an import must meet.
        } catch (const InputError& error) {
            throw InputError(fmt::format("run {}, vector {}: {}", run.number, quote(stored.vector.id), error.what()));
        }
        ++part.results;
        part.settled += stored.result.status != Status::kNotRun ? 1 : 0;
    });
    part.lost = count_lost(*part.database, run.number);
    if (part.database->execAndGet(fmt::format("SELECT count(*) FROM results WHERE run = {}", run.number)).getInt64() !=
        part.results) {
        throw InputError(fmt::format("run {} has results whose vectors are gone", run.number));
    }
}

std::vector<Part> read_checked(const std::shared_ptr<Database>& database) {
    database->exec("BEGIN");
    if (const std::string verdict = database->execAndGet("PRAGMA quick_check(1)").getString(); verdict != "ok") {
        throw InputError("the database is damaged: " + verdict.substr(verdict.rfind('\n') + 1));
    }
    // SQLite reads the missing end of a last page as zeros.
    if (std::filesystem::file_size(database->getFilename()) % database->execAndGet("PRAGMA page_size").getInt() != 0) {
        throw InputError("the database is truncated: it ends in the middle of a page");
    }
    const Run latest = find_run(*database);
    const std::vector<Run> runs = all_runs(*database);
    std::vector<Part> parts;
    for (auto run = runs.rbegin(); run != runs.rend(); ++run) {
        const auto same_index = [&](const Part& part) { return part.run.partition_index == run->partition_index; };
        if (difference_between(latest, *run).empty() && std::ranges::none_of(parts, same_index)) {
            check_rows(parts.emplace_back(Part{database, *run, run_notes(*database, run->number)}));
        }
    }
    return parts;
}

}  // namespace

std::vector<Part> read_parts(const std::string& file, const std::filesystem::path& destination) {
    const auto database = std::make_shared<Database>(open_database(file));
    try {
        // Otherwise the merge would wait for its own reading to end.
        if (std::error_code missing; std::filesystem::equivalent(file, destination, missing)) {
            read_from_memory(*database, *database);
        }
        return read_checked(database);
    } catch (const std::bad_alloc&) {
        throw;
    } catch (const std::exception& error) {
        throw InputError(fmt::format("{}: {}", file, error.what()));
    }
}

std::string difference_between(const Run& one, const Run& other) {
    struct Aspect {
        std::string_view name;
        std::string one;
        std::string other;
        // A part that never opened its device does not know it.
        bool may_be_unknown = false;
    };
    for (const Aspect& aspect : {
             Aspect{"number of parts", std::to_string(one.partition_count), std::to_string(other.partition_count)},
             Aspect{"night", one.night, other.night},
             Aspect{"seed", std::to_string(one.seed), std::to_string(other.seed)},
             Aspect{"device", one.device, other.device},
             Aspect{"chip", one.chip, other.chip},
             Aspect{"platform", one.platform, other.platform, true},
             Aspect{"architecture", one.arch, other.arch, true},
             Aspect{"board", one.board, other.board, true},
             Aspect{"series", one.series, other.series},
             Aspect{"runtime", one.runtime, other.runtime, true},
             Aspect{"runtime's commit", one.runtime_commit, other.runtime_commit, true},
             Aspect{"planted fault", one.setting("fault"), other.setting("fault")},
             Aspect{"list of rules switched off", one.setting("allow"), other.setting("allow")},
             Aspect{"selection", one.selection, other.selection},
         }) {
        if (aspect.one != aspect.other && !(aspect.may_be_unknown && (aspect.one.empty() || aspect.other.empty()))) {
            return fmt::format("the {} is {} in one and {} in the other", aspect.name, quote(aspect.one),
                               quote(aspect.other));
        }
    }
    return {};
}

}  // namespace sweep
