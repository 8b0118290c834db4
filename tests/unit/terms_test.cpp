#include "results/triage/terms.h"

#include <gtest/gtest.h>

#include "results/conditions/condition.h"
#include "results/conditions/rule_book.h"
#include "shard_spec/random.h"
#include "sweeps/suites/selection.h"

namespace sweep::mining {
namespace {

// SQLite is the judge of what a condition's text means.
TEST(Terms, EachLeavesTheRowsThatItsSqlSelects) {
    Random random(5);
    const RuleBook rules;
    FactTable table;
    Examples examples;
    std::vector<Vector> vectors;
    select_vectors({.ops = {"heaviside", "hardtanh"}, .suite = "quick"}, [&](Vector&& vector) {
        if (!rules.check(vector) && random.one_in(20)) {
            (random.one_in(2) ? examples.failing : examples.passing).push_back(table.add(facts_of(vector)));
            vectors.push_back(std::move(vector));
        }
    });
    ConditionList conditions(ConditionList::Scope::kVector);
    std::vector<Rows> claimed;
    for_each_term(table, examples, [&](const Term& term, const RowCounts& counts) {
        if (random.one_in(8)) {
            const Examples left = examples.meeting(table, {term});
            EXPECT_EQ(counts.failing, left.failing.size()) << to_sql(table, {term});
            EXPECT_EQ(counts.passing, left.passing.size()) << to_sql(table, {term});
            // Its negation is then never NULL either.
            conditions.add("NOT (" + to_sql(table, {term}) + ")");
            claimed.push_back(rows_of_either(left.failing, left.passing));
        }
    });
    ASSERT_GT(claimed.size(), 200U);
    for (Row row = 0; row < vectors.size(); ++row) {
        std::vector<std::size_t> left_out;
        for (std::size_t index = 0; index < claimed.size(); ++index) {
            left_out.insert(left_out.end(), std::ranges::binary_search(claimed[index], row) ? 0 : 1, index);
        }
        EXPECT_EQ(conditions.holding(vectors[row]), left_out) << canonical_json(vectors[row]);
    }
}

}  // namespace
}  // namespace sweep::mining
