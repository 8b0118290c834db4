#include "results/triage/observations.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include <xxhash.h>
#include "results/conditions/condition.h"
#include "results/conditions/run_condition.h"
#include "results/store/binding.h"
#include "results/store/damage_json.h"
#include "shard_spec/error.h"
#include "sweeps/json/json_input.h"

namespace sweep::mining {
namespace {

// An import may bring any text here. What cannot be read counts as a plain failure.
Result first_attempt_of(const Result& result) {
    Result first{.status = Status::kFail, .expected = result.expected};
    const Json json = Json::parse(result.first_attempt, nullptr, false);
    const auto text = [&](const char* key) {
        return json.is_object() && json.contains(key) && json[key].is_string() ? json[key].get<std::string>() : "";
    };
    first.message = text("message");
    try {
        first.status = parse_name<Status>("status", text("status"));
        first.stage = parse_name<Stage>("stage", text("stage"));
    } catch (const InputError&) {
        first.stage.reset();
    }
    return first;
}

// A wrong output's message goes on to figures, places and values that no two vectors share.
std::string masked_message(const Result& result) {
    constexpr std::size_t kLongest = 300;
    std::string masked = mask_numbers(result.message);
    for (const std::string_view start : {"N of N wrong", "N of N differ from the same call on a plain tensor"}) {
        if (result.status == Status::kFail && masked.starts_with(start)) {
            masked = start;
        }
    }
    masked.resize(std::min(masked.size(), kLongest));
    return masked;
}

Likeness likeness_of(const std::vector<FactValue>& facts) {
    static const std::size_t shape_index = fact_index("shape");
    static const std::array placement_indices{fact_index("layout"), fact_index("cores_used"), fact_index("memory"),
                                              fact_index("orientation")};
    const auto hash = [](const FactValue& value, std::uint64_t seed) {
        const auto* text = std::get_if<std::string>(&value);
        const auto* count = std::get_if<std::int64_t>(&value);
        return text != nullptr ? XXH3_64bits_withSeed(text->data(), text->size(), seed)
                               : seed + (count != nullptr ? *count : 0);
    };
    const std::uint64_t shape = hash(facts[shape_index], 0);
    std::uint64_t tensor = shape;
    for (const std::size_t index : placement_indices) {
        tensor = hash(facts[index], tensor);
    }
    return {shape, tensor};
}

void read_fact(const SQLite::Column& column, FactType type, FactValue& value) {
    if (column.isNull()) {
        value = std::monostate{};
    } else if (type == FactType::kText) {
        value = column.getString();
    } else if (type == FactType::kReal) {
        value = column.getDouble();
    } else {
        value = column.getInt64();
    }
}

}  // namespace

Failure failure_of(const Result& stored) {
    const Result result = stored.unstable && !is_failure(stored.status) ? first_attempt_of(stored) : stored;
    Failure failure{.signature = {result.expected, result.status, result.stage},
                    .blame = result.blame,
                    .message = masked_message(result),
                    .damage = parse_damage(result.damage)};
    if (failure.damage) {
        failure.damage->cores = std::vector<Core>{};
        failure.signature.pattern = failure.damage->pattern;
    } else {
        failure.signature.message = failure.message;
    }
    return failure;
}

Signature look_of(const Signature& signature) {
    Signature look = signature;
    look.pattern = family_of(signature.pattern);
    return look;
}

Signature signature_of(const Result& result) {
    return failure_of(result).signature;
}

std::string_view family_of(std::string_view pattern) {
    const bool telling = pattern == "misplaced" || pattern == "unwritten" || pattern == "input-class" ||
                         pattern == "large-magnitudes" || pattern == "padding" || pattern == "out-of-bounds" ||
                         pattern == "wrong-config" || pattern == "input-changed";
    return telling ? pattern : "";
}

Observations::Observations(Database& database, std::int64_t run) : database_(database), run_(run) {
    std::string columns;
    for (const Fact& fact : vector_facts()) {
        columns += fmt::format("{}, ", fact.name);
    }
    SQLite::Statement query(database,
                            fmt::format("SELECT {}status, stage, message, damage, unstable, first_attempt, "
                                        "expected, blame, vector_key, id FROM facts WHERE run = {} AND status NOT IN "
                                        "('invalid', 'not_run') ORDER BY vector_key",
                                        columns, run));
    std::vector<FactValue> facts(vector_facts().size());
    for (Result result; query.executeStep();) {
        int index = 0;
        for (; index < std::ssize(facts); ++index) {
            read_fact(query.getColumn(index), vector_facts()[index].type, facts[index]);
        }
        StoredVector vector;
        const auto read = [&](auto&... fields) { (read_value(query.getColumn(index++), fields), ...); };
        read(result.status, result.stage, result.message, result.damage, result.unstable, result.first_attempt,
             result.expected, result.blame, vector.key, vector.id);
        add(facts, result, vector.key, std::move(vector.id));
        keys_.resize(likenesses_.size(), vector.key);
    }
    run_rows_ = likenesses_.size();
}

void Observations::add(const Probe& probe) {
    add(facts_of(probe.vector), probe.result, 0, id_text(vector_id(probe.vector)));
    probed_.push_back(&probe.vector);
}

Rows Observations::rows_where(const std::string& condition) const {
    const Condition about_vector(condition, Condition::Scope::kVector);
    check_run_condition(database_, run_, condition);
    SQLite::Statement query(
        database_, fmt::format("SELECT vector_key FROM facts WHERE run = {} AND ({}\n) ORDER BY 1", run_, condition));
    Rows rows;
    while (query.executeStep()) {
        const VectorKey key = query.getColumn(0).getInt64();
        if (const auto found = std::ranges::lower_bound(keys_, key); found != keys_.end() && *found == key) {
            rows.push_back(found - keys_.begin());
        }
    }
    for (Row row = 0; row < probed_.size(); ++row) {
        if (about_vector.holds(*probed_[row])) {
            rows.push_back(run_rows_ + row);
        }
    }
    return rows;
}

void Observations::add(const std::vector<FactValue>& facts, const Result& result, VectorKey key, std::string id) {
    static const std::size_t op_index = fact_index("op");
    static const std::size_t elements_index = fact_index("elements");
    static const std::size_t stimulus_index = fact_index("stimulus");
    if (result.went_wrong()) {
        Failure failure = failure_of(result);
        failure.key = key;
        failure.id = std::move(id);
        failure.op = std::get<std::string>(facts[op_index]);
        failure.elements = std::get<std::int64_t>(facts[elements_index]);
        failure.stimulus.kind = parse_name<Stimulus::Kind>("stimulus", std::get<std::string>(facts[stimulus_index]));
        if (!is_failure(result.status)) {
            unstable_.push_back(std::move(failure));
            return;
        }
        failures_.emplace_hint(failures_.end(), likenesses_.size(), std::move(failure));
    }
    facts_.add(facts);
    likenesses_.push_back(likeness_of(facts));
}

}  // namespace sweep::mining
