// What each release of TT-NN supports. The data is in the JSON files of this folder.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "shard_spec/rules.h"
#include "sweeps/vector/vector.h"

namespace sweep {

// Calls that the release refuses.
struct ReleaseRule {
    std::string rule;
    // An SQL condition over a vector's facts.
    std::string where;
    // "{fact}" stands for that fact's value.
    std::string reason;

    std::string reason_for(const Vector& vector) const;
};

struct Release {
    // The one that was asked: "0.81.1". The file holds for every version from 0.81 up to the next file's.
    std::string version{};
    // By architecture.
    std::map<std::string, std::int64_t, std::less<>> reserved_l1_bytes{};
    bool wide_row_major_shards = false;
    bool odd_row_bytes = false;
    // The ops that it builds from several device operations.
    std::vector<const UnaryOp*> composite{};
    // In the order that they are tried.
    std::vector<ReleaseRule> rules{};

    TensorLimits limits(const Chip& chip) const;
    bool is_composite(const UnaryOp& op) const;
    // About how many kernel launches one call makes, at most.
    int cost(const UnaryOp& op) const;
};

// Oldest first.
std::span<const Release> releases();
const Release& newest_release();

// The newest release that is not newer than `runtime`, or else the oldest. A source build's version ("0.1.dev1"), and
// text that is no version, get the newest of all.
const Release& release_for(std::string_view runtime);

// What to tell the user if `runtime` names no release, and otherwise nothing.
std::string release_note(std::string_view runtime);

// Throws InputError unless the text has the form of a version.
void check_runtime_flag(std::string_view text);

}  // namespace sweep
