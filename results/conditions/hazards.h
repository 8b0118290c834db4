// The vectors that are expected to hang or to make a stray access. A card gets them only if the user asks.
#pragma once

#include "results/conditions/condition.h"
#include "sweeps/json/json_input.h"

namespace sweep {

// The policy rule by which they are invalid, and which --allow switches off.
constexpr std::string_view kHazardRule = "may-hang";

// Whether a failure was such a one. On a simulator, a stray access shows as a crash.
bool is_hazard(const Result& result, std::string_view platform);

// Whether an expected failure, as a known-issues file has it, is of that kind.
bool expects_hazard(const Json& entry);

// A skip has only its reason to tell that.
bool speaks_of_hang(std::string_view reason);

// Vectors that are not to be sent, with the reasons: hazards, or the user's skips.
class Exclusions {
public:
    // Each text is what KnownIssues::hazards() or skips() gave. Entries for another target than the run's are left out.
    Exclusions(const std::vector<std::string>& texts, RunFacts run);

    // The reason of the first entry that the vector meets. Not for two threads at once.
    std::optional<std::string> reason_for(const Vector& vector) const;

private:
    struct Entry {
        std::string reason;
        // Empty for any.
        std::vector<std::string> ops;
    };

    RunFacts run_;
    ConditionList conditions_{Condition::Scope::kResult};
    std::vector<Entry> entries_;
};

}  // namespace sweep
