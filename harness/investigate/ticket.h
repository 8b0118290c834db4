// A failure as Markdown for a bug report.
#pragma once

#include "harness/devices/call.h"
#include "harness/investigate/script.h"
#include "results/triage/triage.h"

namespace sweep {

struct Ticket {
    ScriptPlan plan;
    // Null for a failure that is in none.
    const Finding* finding = nullptr;
    std::string core_picture{};
    // The files of `sweep repro` go with it.
    bool has_files = false;
    // What came of running its script, and of a call with TT-NN's watcher on.
    std::optional<Account> script_run{};
    std::optional<Account> watched{};
};

// Whether a script that ended so showed the failure.
bool shows_failure(const Account& script_run, const Result& failure);

std::string ticket_text(const Ticket& ticket);

}  // namespace sweep
