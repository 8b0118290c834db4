// The one place where evidence becomes a status and a blame. Both functions are pure.
#pragma once

#include "harness/trial/evidence.h"
#include "sweeps/releases/legality.h"

namespace sweep {

struct Verdict {
    Status status = Status::kNotRun;
    std::optional<Stage> stage{};
    std::optional<NotRunCause> not_run_cause{};
    // Empty for a failure as long as a step that settles it is missing.
    std::optional<Blame> blame{};
    // Its words are the result's message.
    Flaw flaw{};
    std::string warning{};
    // It fails only after another call.
    bool unstable = false;
};

// While a step that settles the status is missing, that is `not_run`.
Verdict verdict_of(const Evidence& evidence);

// The next call that would settle the verdict; empty if there is none, or if it has been tried and cannot be had.
std::optional<Step> missing_from(const Evidence& evidence);

// For a vector that was tried again in a fresh process. Unless the first attempt stands, the result is the second's,
// with what `after_first_attempt` adds.
bool first_attempt_stands(Status first, Status second);
Result after_first_attempt(const Result& first, Result second);

// For a call that gave no output, and for an answer as far as it goes by itself.
Status status_by_itself(Ending ending);

Result invalid_result(const Rejection& rejection);

// For a vector after which the device fails its health check each time.
Result wedging_result(std::string_view symptom);

// Writes the verdict over the figures of its own call.
void record_verdict(Verdict verdict, Result& result);

}  // namespace sweep
