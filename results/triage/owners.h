// Whose a failure is: the user's file of SQL conditions and owners. docs/triage.md has its format.
#pragma once

#include <filesystem>

#include "results/conditions/condition.h"
#include "results/triage/triage.h"

namespace sweep {

class Owners {
public:
    // An empty path is no file, and gives no owner. Throws InputError.
    explicit Owners(const std::filesystem::path& path);

    // A failure is the first matching entry's, and a group is the owner's who has most of its failures.
    void assign(Database& database, std::int64_t run, Triage& triage) const;

private:
    // Each condition has the index of its name.
    ConditionList conditions_{ConditionList::Scope::kResult};
    std::vector<std::string> names_;
};

}  // namespace sweep
