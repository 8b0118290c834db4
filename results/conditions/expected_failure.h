// One expected failure of a known-issues file, but for its condition: which failures it stretches to.
#pragma once

#include "kernels/judge/accuracy.h"
#include "kernels/judge/damage.h"
#include "results/store/symptom.h"
#include "sweeps/json/json_input.h"
#include "sweeps/vector/vector.h"

namespace sweep {

// A bound that is not given allows anything.
struct ExpectedFailure {
    using Names = std::optional<std::vector<std::string>>;

    // The reason and the ticket.
    std::string label;
    // Its place among the files of KnownIssues.
    std::size_t file = 0;
    Names ops{};
    // Its status and its stage.
    Symptom way{};
    std::optional<Blame> blame{};
    // As message_pattern gives them.
    Names messages{};
    Names damage{};
    Names input_classes{};
    std::optional<std::vector<Interval>> input_intervals{};
    std::optional<double> max_abs_error{};
    std::optional<double> max_ulp_error{};
    std::optional<double> max_wrong{};
    std::optional<double> max_lost{};
    std::optional<std::vector<ErrorBand>> errors_by_input{};
    bool non_finite = false;
    bool flaky = false;

    bool names_op(const UnaryOp& op) const;
    // Those that are 0 or normal. Empty if the entry does not say.
    std::optional<std::vector<Interval>> wrong_finite_inputs() const;
    // Why the entry does not stretch to this failure; empty if it does.
    std::string excess_of(const Vector& vector, const Result& failure) const;

private:
    std::string excess_in_kind(const Result& result, const std::optional<Damage>& seen) const;
    std::string excess_in_size(const Result& result, const std::optional<Damage>& seen, const Vector& vector) const;
    std::string excess_by_input(const Result& result) const;
};

// These throw InputError.
ExpectedFailure parse_expected_failure(const Json& json);
// The reason and the ticket, of a skip too.
std::string parse_label(const Json& entry);

}  // namespace sweep
