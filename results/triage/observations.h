// What is known of a run's vectors, of its probes, and of vectors that may become probes: a row of facts for each.
#pragma once

#include "results/conditions/condition.h"
#include "results/store/probes.h"
#include "results/store/runs.h"
#include "results/triage/fact_table.h"
#include "results/triage/failure.h"

namespace sweep::mining {

// A condition that has been confirmed on this code.
struct Tested {
    Confirmation confirmation;
    Condition condition;
    // That meet it.
    Rows rows{};
};

class Observations {
public:
    // A vector that passed at a second attempt gets no row: it says nothing about its own facts.
    Observations(Database& database, const Run& run);

    // A vector that has no result yet.
    Row add(const Vector& vector);
    // A result that says nothing either way leaves the row as it was.
    void observe(Row row, const Vector& vector, const Result& result);

    const FactTable& table();
    const Rows& passed() const { return passed_; }
    const std::map<Row, Failure>& failures() const { return failures_; }
    // Those that passed or failed.
    Rows judged() const;
    // The run's own rows come first.
    Row run_rows() const { return run_rows_; }
    const std::vector<Tested>& tested() const { return tested_; }

private:
    void read_run(Database& database, std::int64_t run);
    void add_tested(Database& database, std::int64_t run, Confirmation confirmation);

    FactTable::Builder facts_;
    std::optional<FactTable> table_;
    // Of the run's rows, in rising order.
    std::vector<VectorKey> keys_;
    Row run_rows_ = 0;
    Row rows_ = 0;
    Rows passed_;
    std::map<Row, Failure> failures_;
    std::vector<Tested> tested_;
};

}  // namespace sweep::mining
