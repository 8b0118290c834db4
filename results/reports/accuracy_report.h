// A run's accuracy, by op, dtype and scalars.
#pragma once

#include "kernels/judge/accuracy.h"
#include "results/store/store.h"
#include "sweeps/json/json_input.h"

namespace sweep {

// The result that speaks for one op, dtype and set of scalars.
struct AccuracyRow {
    VectorKey key = 0;
    std::string id{};
    std::string op{};
    std::string dtype{};
    // Empty if it is the input's.
    std::string output_dtype{};
    // JSON.
    std::string params{};
    // Whether its inputs step through the whole dtype. Otherwise they are a sample.
    bool covers_dtype = false;
    // Only the status, the largest ULP error, `lost`, `accuracy`, `expected` and the costs.
    Result result{};
    // For slices of float32, whose figures are of all of them together: the share of all values that they hold.
    std::optional<double> covered{};
};

// Sorted. A vector that covers the dtype is preferred, and among equals the least accurate. With `ops`, only theirs.
// Throws InputError for an op that the run lacks.
std::vector<AccuracyRow> accuracy_rows(Database& database, std::int64_t run, const std::vector<std::string>& ops = {});

// "alpha=0.5, beta=2"
std::string describe_params(std::string_view json);

// "[-9.06, 88.5], 100"
std::string describe_inputs(const std::vector<Interval>& stretches, DType dtype);

// "99.97%". Only a whole share reads 100%.
std::string format_share(double share);

// A line for each call that was run in slices: "exp2 on 3.71% of all float32 inputs: largest error 0.957 ULP, at 0.5".
std::string describe_slices(const std::vector<AccuracyRow>& rows);

// Without the bands.
Json accuracy_row_json(const AccuracyRow& row);

}  // namespace sweep
