// What a user asks to sweep, and its expansion into vectors.
#pragma once

#include <string>
#include <vector>

#include "kernels/judge/criteria.h"
#include "sweeps/import/call_sites.h"
#include "sweeps/vector/vector.h"

namespace sweep {

// The text of the flags, as typed.
struct Selection {
    std::vector<std::string> ops{};
    bool all = false;
    // With neither, both.
    bool sharded = false;
    bool interleaved = false;
    // A built-in suite's name, or a file. Empty is "nightly".
    std::string suite{};
    std::vector<std::string> vector_files{};
    // "1,16,112,112"
    std::vector<std::string> shapes{};
    std::vector<std::string> dtypes{};
    std::vector<std::string> layouts{};
    // "name=value"
    std::vector<std::string> params{};
    std::int64_t seed = 0;
    const Chip* chip = chips().data();
    // For `explain`, which also takes a tensor alone.
    bool op_is_optional = false;

    // Whether the ops, dtypes, layouts and memory that it names let a given vector through. Throws InputError.
    bool admits(const Vector& vector) const;
    bool names_vectors() const { return all || !ops.empty() || !vector_files.empty() || !shapes.empty(); }
};

// Legal and illegal vectors alike, in a fixed order; one may come twice. There may be none, which is no error.
// Throws InputError, for a bad line of a file after the lines before it have been handed over.
// Returns remarks for the user, on what a file held that was left out.
// A vector's call sites are added to `sites` before it is handed over.
std::vector<std::string> select_vectors(const Selection& selection, const VectorSink& take, CallSites* sites = nullptr);

// The suite's tolerances and least PCCs. Throws InputError.
Criteria suite_criteria(const std::string& suite);

}  // namespace sweep
