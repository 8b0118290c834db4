// A run from end to end: storing its vectors, driving the loops, and recording what they report.
#pragma once

#include <functional>
#include <list>

#include "harness/run/events.h"
#include "harness/run/order.h"
#include "harness/run/precompilers.h"
#include "harness/trial/worker.h"
#include "results/conditions/known_issues.h"
#include "results/store/runs.h"
#include "sweeps/import/call_sites.h"

namespace sweep {

// Told of a run as it goes. Every event has been committed by then.
class RunListener {
public:
    virtual ~RunListener() = default;
    virtual void on_start(const Run& run, std::int64_t tasks, bool resumed) = 0;
    // Many times a second, also with no events.
    virtual void on_events(const std::vector<Event>& events) = 0;
};

struct RunRequest {
    // Everything but its number, state and times.
    Run run{};
    bool resume = false;
    // With a budget: no vector starts after this.
    std::optional<Clock::time_point> deadline{};
    BudgetHints hints{};
    PrecompilerOptions precompilers{};
    // For --changed: stores the results that are not run again, in the transaction that makes the run.
    std::function<void(const Run&)> carry_over{};
    // Stored with the results.
    CallSites call_sites{};
    // Warnings from before the run began.
    std::vector<std::string> notes{};
};

// Returns the run as it is stored, finished or incomplete.
Run execute_run(Database& database, const RunRequest& request, Plan& plan, const KnownIssues& known,
                std::list<Worker>& workers, RunListener& listener);

}  // namespace sweep
