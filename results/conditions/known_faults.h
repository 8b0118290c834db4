// Without a device: the known faults that a call meets, and what would avoid them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results/conditions/known_issues.h"
#include "results/conditions/rule_book.h"

namespace sweep {

struct OtherForm {
    Vector vector{};
    // "layout TILE in place of ROW_MAJOR"
    std::string change{};
};

struct KnownFault {
    // The entry's reason and ticket.
    std::string label{};
    // False if the entry also asks for a message, which only a run can show.
    bool is_certain = true;
    // The nearest legal call that meets neither this fault nor a new one.
    std::optional<OtherForm> other_form{};
    // For a fault of certain inputs: the widest part of the vector's range that has none of them.
    std::optional<Interval> safe_inputs{};
};

// One for each label. Throws InputError if a condition cannot be evaluated.
std::vector<KnownFault> known_faults(const Vector& vector, const KnownIssues& known, const RuleBook& book,
                                     const RunFacts& run);

}  // namespace sweep
