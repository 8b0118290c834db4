// The further calls that tell where a failure comes from.
#pragma once

#include <functional>
#include <map>

#include "harness/devices/job.h"
#include "results/store/result.h"

namespace sweep {

class Controls {
public:
    using RunJob = std::function<Result(const Job&)>;

    // Sets a failure's blame, and its stage if an upload and a download without the op fail too. A result that only
    // differed from a shared twin, and equals the twin of its own shape, becomes that twin's.
    void apply(const Job& job, Result& result, const RunJob& run);

private:
    bool identity_fails_alike(const Vector& twin, const Result& result, const RunJob& run);

    // By the id of the vector.
    std::map<VectorId, Result> identity_results_;
};

}  // namespace sweep
