// What is known of a run's vectors, of its probes, and of vectors that may become probes: a row of facts for each.
#pragma once

#include "results/conditions/condition.h"
#include "results/store/probes.h"
#include "results/store/runs.h"
#include "results/triage/fact_table.h"
#include "results/triage/failure.h"

namespace sweep::mining {

// A condition that has been confirmed on this code, and the rows that meet it.
struct Tested {
    Confirmation confirmation;
    Condition condition;
    Rows rows{};
};

struct Observations {
    // A vector that passed at a second attempt gets no row: it says nothing about its own facts.
    Observations(Database& database, const Run& run);

    // A vector that has no result yet.
    Row add(const Vector& vector);
    // Returns false, and leaves the row as it was, for a result that says nothing either way.
    bool observe(Row row, const Vector& vector, const Result& result);

    template <typename Predicate>
    Rows failures_among(Rows rows, const Predicate& holds) const {
        std::erase_if(rows, [&](Row row) { return !failures.contains(row) || !std::invoke(holds, failures.at(row)); });
        return rows;
    }
    // Without the probes.
    Rows of_run(const Rows& rows) const { return {rows.begin(), std::ranges::lower_bound(rows, run_rows)}; }
    // The rows that speak against a cause with that blame, if its condition holds for them.
    Rows spared_by(std::optional<Blame> blame) const;

    FactTable table;
    // The run's own rows come first.
    Row run_rows = 0;
    Rows judged;
    Rows failed;
    std::map<Row, Failure> failures;
    std::vector<Tested> tested;
};

}  // namespace sweep::mining
