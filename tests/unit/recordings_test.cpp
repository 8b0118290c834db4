// The rules and the shard geometry, against what TT-NN 0.59 and 0.81.1 did on the simulator.
#include <gtest/gtest.h>

#include <map>
#include <nlohmann/json.hpp>

#include "results/conditions/rule_book.h"
#include "sweeps/vector/vector_json.h"

namespace sweep {
namespace {

// Returns how many lines had each outcome.
std::map<std::string, int> for_each_recording(const std::string& name,
                                              const std::function<void(const Vector&, const Json&)>& check) {
    std::map<std::string, int> outcomes;
    read_json_lines("tests/data/recordings/" + name, [&](const Json& line) {
        SCOPED_TRACE(line["vector"].dump());
        ++outcomes[line["ttnn"]["outcome"]];
        check(parse_vector(line, {.op_is_optional = true}), line["ttnn"]);
    });
    return outcomes;
}

// The recordings hold vectors that two policy rules skip.
RuleBook recorded_book(const char* runtime) {
    return {.runtime = runtime, .allowed = {"row-major-col-major", "hw-shard-not-tiles"}};
}

void check_upload_with(const RuleBook& book, Vector vector, const Json& seen) {
    vector.op = nullptr;
    const std::optional<Rejection> rejection = book.check(vector);
    const std::string predicted = !rejection                              ? "placed"
                                  : rejection->kind == RuleKind::kRuntime ? "refused"
                                                                          : "corrupted";
    EXPECT_EQ(predicted, seen["outcome"] == "crash" ? "corrupted" : seen["outcome"].get<std::string>());
    const Placement placement = vector.input_placement();
    if (seen.contains("shard_shape")) {
        EXPECT_EQ(Json::array({placement.shard.height, placement.shard.width}), seen["shard_shape"]);
    }
    if (seen.contains("l1_bytes")) {
        EXPECT_EQ(placement.l1_bytes(book.chip), seen["l1_bytes"].get<std::int64_t>());
    }
}

void check_upload(const Vector& vector, const Json& seen) {
    check_upload_with(recorded_book("0.59.0"), vector, seen);
}

int total(const std::map<std::string, int>& outcomes) {
    int sum = 0;
    for (const auto& [outcome, count] : outcomes) {
        sum += count;
    }
    return sum;
}

TEST(Recordings, RandomPlacementsHaveTheRecordedOutcomeShardAndBytes) {
    EXPECT_EQ(total(for_each_recording("placements.jsonl", check_upload)), 2400);
}

TEST(Recordings, SoHaveThoseOf0811) {
    RuleBook book = recorded_book("0.81.1");
    book.chip.grid_y = 9;  // The simulator keeps no row of cores for dispatch.
    EXPECT_EQ(total(for_each_recording("0.81.1/placements.jsonl", std::bind_front(check_upload_with, book))), 600);
}

TEST(Recordings, ShapesFromBugReportsHaveTheRecordedOutcome) {
    EXPECT_EQ(total(for_each_recording("reported_shapes.jsonl", check_upload)), 11);
}

TEST(Recordings, TtMetalsPublishedFailuresAreTheVectorsWithTooManyShards) {
    std::map<std::string_view, int> rules;
    for_each_recording("tt_metal_hardswish.jsonl", [&](const Vector& vector, const Json& seen) {
        check_upload(vector, seen);
        const std::optional<Rejection> rejection = RuleBook{.runtime = "0.59.0"}.check(vector);
        ++rules[rejection ? rejection->rule : "legal"];
    });
    EXPECT_EQ(rules["legal"], 562);
    EXPECT_EQ(rules["too-many-shards"], 174);
}

TEST(Recordings, OpRulesRefuseExactlyWhatTheRuntimeRefused) {
    const RuleBook book = recorded_book("0.59.0");
    const auto outcomes = for_each_recording("op_runs.jsonl", [&](const Vector& vector, const Json& seen) {
        const std::optional<Rejection> rejection = book.check(vector);
        const std::string message = seen.value("message", "");
        // The simulator stops on bfloat4_b, which a card takes.
        const bool ran = seen["outcome"] == "correct" || message.starts_with("UndefinedBehavior");
        ASSERT_EQ(rejection.has_value(), !ran) << message;
        if (message.starts_with("Shard width should be")) {
            EXPECT_EQ(rejection->rule, "row-major-shard-width");
        } else if (message.starts_with("Shard Size must be")) {
            EXPECT_EQ(rejection->rule, "row-major-shard-size");
        }
    });
    EXPECT_EQ(total(outcomes), 330);
}

}  // namespace
}  // namespace sweep
