// For `run --changed`: which of a base run's vectors must run again, and the results of the others.
#pragma once

#include "harness/run/kernel_check.h"
#include "harness/run/plan.h"
#include "results/conditions/known_issues.h"

namespace sweep {

class ChangedCode {
public:
    // `plan` has vectors of `base`, and keeps those that cannot carry their results over to `run`.
    ChangedCode(Database& database, const Run& base, const Run& run, Plan& plan, Worker& worker,
                const PrecompilerOptions& precompilers, const std::function<void(const std::string&)>& tell);

    // Once `run` is stored. The caller holds a WriteTransaction.
    void carry_over(Database& database, const Run& run, const KnownIssues& known, const RunFacts& facts) const;

private:
    Run base_;
    // With their kernels, where those are known.
    std::map<VectorKey, std::string> carried_;
};

}  // namespace sweep
