#include "results/dashboard/vector_list.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "results/dashboard/op_details.h"
#include "results/store/binding.h"
#include "results/store/damage_json.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

constexpr std::size_t kMostLineBytes = 200;
constexpr std::size_t kMostMessageBytes = 4000;
// No chip is this wide; an imported vector may be.
constexpr int kMostGridSide = 32;

template <typename Value>
Json or_null(const std::optional<Value>& value) {
    return value ? Json(*value) : Json();
}

// The output's cores, on the whole chip where that is known. Null for an output that is not sharded.
Json cores_json(const Vector& vector, const std::optional<Damage>& damage, const Run& run) {
    const Placement placement = vector.output_placement();
    if (!placement.is_sharded()) {
        return {};
    }
    const Core corner = placement.sharding().grid.bounds().end;
    const auto chip = std::ranges::find(chips(), run.chip, &Chip::name);
    const int columns = std::max(corner.x + 1, chip == chips().end() ? 0 : chip->grid_x);
    const int rows = std::max(corner.y + 1, chip == chips().end() ? 0 : chip->grid_y);
    if (std::max(columns, rows) > kMostGridSide) {
        return {};
    }
    const auto numbered = [&](const std::vector<Core>& cores) {
        Json numbers = Json::array();
        for (const Core& core : cores) {
            numbers.push_back(std::int64_t{core.y} * columns + core.x);
        }
        return numbers;
    };
    return {{"columns", columns},
            {"rows", rows},
            {"shards", numbered(placement.shard_cores())},
            {"wrong", damage && !damage->cores.empty() ? numbered(damage->cores) : Json()}};
}

// "crash: killed by SIGSEGV", or the text itself if it is in another form.
std::string first_attempt_words(const std::string& text) {
    try {
        const Json attempt = parse_json(text.empty() ? "null" : text);
        const Json* message = attempt.is_object() ? optional_key(attempt, "message") : nullptr;
        return attempt.is_null() ? std::string()
                                 : attempt.at("status").get<std::string>() +
                                       (message == nullptr ? "" : ": " + message->get<std::string>());
    } catch (const std::exception&) {
        return text;
    }
}

struct Row {
    StoredVector stored{};
    std::string op{};
    std::string memory{};
    std::string format{};
    Result result{};
};

// A vector that is no longer run has no result.
void read_listed(SQLite::Statement& query, Row& row) {
    Result& result = row.result;
    read_row(query, row.stored.id, row.stored.json, row.op, row.memory, row.format, result.status, result.stage,
             result.pcc, result.max_abs_error, result.max_ulp_error, result.wrong, result.pcc_pass, result.unstable,
             result.message, result.damage, result.first_attempt, result.expected, result.warning, result.blame,
             result.lost);
}

constexpr const char* kSelectListed = R"(
SELECT id, v.vector, v.op, {}, coalesce(status, 'not_run'), stage, pcc, max_abs_error, max_ulp_error, wrong, pcc_pass,
    unstable, iif(status IS NULL, 'not part of this run', (SELECT text FROM texts WHERE key = message)),
    (SELECT text FROM texts WHERE key = damage), (SELECT text FROM texts WHERE key = first_attempt),
    (SELECT text FROM texts WHERE key = expected), (SELECT text FROM texts WHERE key = warning), blame, lost
FROM vectors v LEFT JOIN results ON run = {} AND vector_key = v.key WHERE v.key = ?)";

Json summary_json(const Row& row, const Vector& vector, const Listing& listing) {
    const Result& result = row.result;
    Json changes = Json::array();
    std::string_view message = result.message;
    for (const auto& [kind, detail] : listing.changes) {
        changes.push_back(name_of(kind));
        message = message.empty() ? detail : message;
    }
    return {{"id", row.stored.id},
            {"op", row.op},
            {"status", status_names().at(status_index(result.status, result.unstable))},
            {"expected", !result.expected.empty()},
            {"memory", row.memory},
            {"format", row.format},
            {"description", describe(vector)},
            {"message", cut(message.substr(0, message.find('\n')), kMostLineBytes)},
            {"pcc", or_null(result.pcc)},
            {"change", std::move(changes)},
            {"finding", listing.finding}};
}

Json details_json(const Row& row, const Vector& vector, const Listing& listing, const Run& run) {
    const Result& result = row.result;
    const std::optional<Damage> damage = parse_damage(result.damage);
    Json changes = Json::array();
    for (const auto& [kind, detail] : listing.changes) {
        const bool adds_nothing = kind == ChangeKind::kNewlyFailing || detail.empty();
        changes.push_back(fmt::format("{}{}", words_of(kind), adds_nothing ? "" : ": " + cut(detail, kMostLineBytes)));
    }
    return {{"vector", row.stored.json},
            {"message", cut(result.message, kMostMessageBytes)},
            {"stage", result.stage ? name_of(*result.stage) : ""},
            {"changes", std::move(changes)},
            {"damage", damage ? cut(damage->words, kMostMessageBytes) : ""},
            {"cores", cores_json(vector, damage, run)},
            {"wrong", or_null(result.wrong)},
            {"max_abs_error", or_null(result.max_abs_error)},
            {"max_ulp_error", or_null(result.max_ulp_error)},
            {"lost", or_null(result.lost)},
            {"blame", result.blame ? name_of(*result.blame) : ""},
            {"pcc_pass", or_null(result.pcc_pass)},
            {"first_attempt", cut(first_attempt_words(result.first_attempt), kMostMessageBytes)},
            {"expected", cut(result.expected, kMostMessageBytes)},
            {"warning", cut(result.warning, kMostMessageBytes)}};
}

}  // namespace

std::vector<VectorKey> VectorList::keys() const {
    std::vector<VectorKey> all;
    all.reserve(vectors.size());
    for (const auto& [key, listing] : vectors) {
        all.push_back(key);
    }
    return all;
}

VectorList choose_vectors(Database& database, const Run& run, const std::optional<Diff>& diff) {
    VectorList list;
    std::set<VectorKey> left_out;
    const auto add = [&](VectorKey key) -> Listing* {
        if (list.vectors.size() < VectorList::kMostVectors || list.vectors.contains(key)) {
            return &list.vectors[key];
        }
        left_out.insert(key);
        return nullptr;
    };
    const auto add_changes = [&](ChangeKind kind) {
        for (const Change& change : diff->of(kind)) {
            if (Listing* listing = add(change.key)) {
                listing->changes.emplace_back(kind, change.detail);
            }
        }
    };
    if (diff) {
        add_changes(ChangeKind::kNewlyFailing);
    }
    SQLite::Statement failures(database,
                               "SELECT vector_key FROM results WHERE run = ? AND (unstable OR status NOT IN "
                               "('pass', 'invalid', 'not_run')) ORDER BY expected IS NOT NULL, vector_key");
    failures.bind(1, run.number);
    while (failures.executeStep()) {
        add(failures.getColumn(0).getInt64());
    }
    for (std::size_t index = 0; diff && index < diff->changes.size(); ++index) {
        // With another seed, most of a night is judged for the first time.
        if (const auto kind = static_cast<ChangeKind>(index);
            kind != ChangeKind::kNewlyFailing && kind != ChangeKind::kFirstJudged) {
            add_changes(kind);
        }
    }
    list.left_out = std::ssize(left_out);
    return list;
}

std::map<std::string, std::int64_t> write_vectors(Site& site, Database& database, const Run& run,
                                                  const VectorList& list, const History& history,
                                                  const std::string& database_path) {
    SQLite::Statement query(database, fmt::format(kSelectListed, kHeatMapCell, run.number));
    std::map<std::string, std::int64_t> counts;
    Json summaries = Json::array();
    Json details = Json::array();
    Row row;
    for (const auto& [key, listing] : list.vectors) {
        query.bind(1, key);
        query.executeStep();
        read_listed(query, row);
        query.reset();
        const Vector vector = parse_vector_text(row.stored.json);
        ++counts[row.op];
        summaries.push_back(summary_json(row, vector, listing));
        details.push_back(details_json(row, vector, listing, run));
        details.back()["history"] = history.statuses.at(key);
        details.back()["rerun"] = rerun_line(run, row.stored.id, database_path);
        if (details.size() == VectorList::kVectorsPerFile || summaries.size() == list.vectors.size()) {
            site.add_data(fmt::format("vectors-{}", (summaries.size() - 1) / VectorList::kVectorsPerFile), details);
            details.clear();
        }
    }
    site.add_data("vectors", summaries);
    return counts;
}

}  // namespace sweep
