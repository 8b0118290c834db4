// What a run did not judge, by op and dtype.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "results/store/database.h"
#include "results/store/result.h"

namespace sweep {

struct JudgedCounts {
    std::int64_t judged = 0;
    // An import need not give the cause.
    std::map<std::optional<NotRunCause>, std::int64_t> not_run{};

    // All but the invalid vectors.
    std::int64_t legal() const;
};

// Vectors of which some have no verdict.
struct Unjudged {
    // "float32", "mish", or "float32 in abs, neg".
    std::string name{};
    std::set<std::string> ops{};
    std::set<std::string> dtypes{};
    JudgedCounts counts{};
};

// "float32: 0 of 412 judged (a limit of the simulator)"
std::string describe(const Unjudged& group);

class UnjudgedTally {
public:
    void add(const std::string& op, const std::string& dtype, const Result& result);

    // Those with no verdict at all come first. A whole dtype or op is one group, so two groups may share vectors.
    std::vector<Unjudged> groups() const;

private:
    // By op and dtype.
    std::map<std::pair<std::string, std::string>, JudgedCounts> cells_;
};

// The results that are `not_run` because the harness or the device failed. A run with any is incomplete.
std::int64_t count_lost(Database& database, std::int64_t run);

}  // namespace sweep
