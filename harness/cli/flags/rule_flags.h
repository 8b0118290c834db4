// The flags that choose the rules, for the commands that open no device.
#pragma once

#include "harness/cli/command.h"
#include "results/conditions/condition.h"
#include "results/conditions/rule_book.h"

namespace sweep {

struct RuleFlags {
    std::string chip{chips().front().name};
    std::string runtime{newest_release().version};
    // Each may be several names, with commas between.
    std::vector<std::string> allowed{};

    void declare(Flags& flags);
    // Both throw InputError.
    RuleBook resolve() const;
    RunFacts run_facts() const;
};

}  // namespace sweep
